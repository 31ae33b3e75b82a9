import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { print, printJson } from "../../../shared/cli/output.ts";
import { JackinError } from "../../../shared/errors.ts";
import { redact } from "../../../shared/trace.ts";
import { parseRoleSelector } from "../../config/selector.ts";
import { isOfficial, isTrusted, knownRoles, roleSource } from "../../roles/source.ts";
import { recordTrust } from "../../roles/trust.ts";
import { openConfig, printTable } from "./common.ts";

const args = { role: { help: "name or namespace/name", required: true } } as const;

async function setTrust(typed: string, trusted: boolean): Promise<void> {
  const { paths, place, config } = await openConfig();
  const selector = parseRoleSelector(typed, place);
  const source = roleSource(selector, config);
  if (source.kind !== "git" || isOfficial(selector, config)) {
    const why = `${selector} is ${source.kind === "folder" ? "a local folder" : "built in"}, so it is always trusted.`;
    if (trusted) return print(why);
    throw new JackinError("always-trusted", why, {
      fix: "To keep it out of a workspace, set that one's allowed roles.",
    });
  }
  if (isTrusted(selector, config) !== trusted) await recordTrust(paths, selector, source.url, trusted);
  print(`${selector} (${redact(source.url)}) is ${trusted ? "trusted" : "not trusted"}.`);
}

export const grant = defineCommand({
  description: "A trusted role's Dockerfile and hooks run with your mounts, environment values and logins.",
  args,
  examples: ["jackin config trust grant acme/reviewer"],
  run: ({ args }) => setTrust(args.role, true),
});

export const revoke = defineCommand({
  args,
  examples: ["jackin config trust revoke acme/reviewer"],
  run: ({ args }) => setTrust(args.role, false),
});

export const list = defineCommand({
  flags: { format: formatFlag },
  examples: ["jackin config trust list"],
  async run({ flags }) {
    const { config } = await openConfig();
    const data = knownRoles(config)
      .filter((role) => isTrusted(role, config))
      .map((role) => {
        const source = roleSource(role, config);
        return { role, git: source.kind === "git" ? redact(source.url) : null };
      });
    if (flags.format === "json") return printJson({ data });
    printTable(
      ["Role", "Source"],
      data.map(({ role, git }) => [role, git ?? "built in"]),
      "No trusted roles.",
    );
  },
});
