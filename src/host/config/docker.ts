import * as v from "valibot";
import { ENTRY_FORMS, parseEntry } from "../../shared/gateway/rules.ts";
import { choice, flag, list, parsed, section, text, wholeNumber } from "./fields.ts";

/** Tightest first. */
export const PROFILES = ["locked", "hardened", "standard", "compat"] as const;
export type Profile = (typeof PROFILES)[number];

const CAPABILITIES = new Set(
  `AUDIT_CONTROL AUDIT_READ AUDIT_WRITE BLOCK_SUSPEND BPF CHECKPOINT_RESTORE CHOWN DAC_OVERRIDE DAC_READ_SEARCH FOWNER
  FSETID IPC_LOCK IPC_OWNER KILL LEASE LINUX_IMMUTABLE MAC_ADMIN MAC_OVERRIDE MKNOD NET_ADMIN NET_BIND_SERVICE
  NET_BROADCAST NET_RAW PERFMON SETFCAP SETGID SETPCAP SETUID SYSLOG SYS_ADMIN SYS_BOOT SYS_CHROOT SYS_MODULE SYS_NICE
  SYS_PACCT SYS_PTRACE SYS_RAWIO SYS_RESOURCE SYS_TIME SYS_TTY_CONFIG WAKE_ALARM`.split(/\s+/),
);

const capability = parsed((typed) => {
  const name = typed.toUpperCase().replace(/^CAP_/, "");
  return CAPABILITIES.has(name) ? name : undefined;
}, "must be a Linux capability, such as SYS_PTRACE");

const sizeText = parsed((typed) => {
  const [, amount, unit] = /^(\d+) ?(?:([kmgt])i?)?b?$/.exec(typed.toLowerCase()) ?? [];
  const bytes = Number(amount) * 1024 ** (unit ? "kmgt".indexOf(unit) + 1 : 0);
  return Number.isSafeInteger(bytes) && bytes > 0 ? bytes : undefined;
}, 'must be a whole number with an optional K, M, G or T, such as "512M"');
const bytes = v.lazy((input) => (typeof input === "number" ? wholeNumber(1) : sizeText));

const rule = parsed((typed) => (parseEntry(typed) ? typed : undefined), `must be ${ENTRY_FORMS}`);

const dind = v.optional(choice(["none", "rootless", "privileged"]));
const POSITIVE = "must be a number above 0";

const GrantsSchema = section({
  network: v.optional(choice(["none", "allowlist", "open"])),
  dind,
  sudo: v.optional(flag),
  ssh_agent: v.optional(flag),
  system_writes: v.optional(flag),
  memory: v.optional(bytes),
  memory_reservation: v.optional(bytes),
  cpus: v.optional(v.pipe(v.number(POSITIVE), v.finite(POSITIVE), v.gtValue(0, POSITIVE))),
  pids: v.optional(wholeNumber(1)),
  nofile: v.optional(wholeNumber(1)),
  user: v.optional(text),
  secrets: v.optional(choice(["gateway", "inside"])),
  allowed_hosts: list(rule),
  capabilities_add: list(capability),
});

/** The operator's changes to a profile. Sizes are bytes; capabilities are upper-case, without `CAP_`. */
export type Grants = v.InferOutput<typeof GrantsSchema>;

/** The `[docker]` keys that `config.toml` and a workspace share. */
export const dockerEntries = { profile: v.optional(choice(PROFILES)), grants: GrantsSchema };

export const RoleRequestsSchema = section({
  min_profile: v.optional(choice(PROFILES)),
  dind,
  allowed_hosts: list(text),
  capabilities_add: list(capability),
});

/** A role's `[docker]` table: what it asks for, which only the operator can grant. */
export type RoleRequests = v.InferOutput<typeof RoleRequestsSchema>;
