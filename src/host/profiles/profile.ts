import { CONTAINER } from "../../shared/container/paths.ts";
import { JackinError } from "../../shared/errors.ts";
import { type Grants, PROFILES, type Profile, type RoleRequests } from "../config/docker.ts";
import type { Additions } from "../engine/additions.ts";
import type { EngineInfo, UserIds } from "../engine/engine.ts";
import type { Limits, Mount, Security } from "../engine/spec.ts";
import { badGrant, resolveLimits } from "./limits.ts";

type Tiers = Required<Pick<Grants, "network" | "dind" | "sudo" | "system_writes">>;

export interface ProfileChoice {
  profile: Profile;
  grants: Grants;
  requests: RoleRequests;
}

export interface ResolvedProfile extends Pick<Tiers, "network" | "dind" | "sudo"> {
  security: Security;
  limits: Limits;
  additions: Additions;
  /** For the operator, before the launch. */
  warnings: string[];
}

const TIGHT: Tiers = { network: "allowlist", dind: "none", sudo: false, system_writes: false };
const TIERS: Record<Profile, Tiers> = {
  locked: TIGHT,
  hardened: TIGHT,
  standard: { network: "open", dind: "none", sudo: false, system_writes: true },
  compat: { network: "open", dind: "privileged", sudo: true, system_writes: true },
};

// The capsule needs SETPCAP to give up the others.
const MINIMAL_CAPABILITIES = "CHOWN DAC_OVERRIDE FOWNER FSETID KILL SETFCAP SETGID SETPCAP SETUID".split(" ");

const ESCAPE_CAPABILITIES = ["NET_RAW", "NET_ADMIN", "SYS_ADMIN", "SYS_MODULE"];

function writableFolders(profile: Profile, owner: UserIds): Mount[] {
  const scratch = ["/tmp", "/run", ...(profile === "locked" ? [] : ["/var/tmp", "/var/cache", "/var/log"])];
  return [
    // A volume starts as a copy of the image's folder, and takes no memory.
    { kind: "volume", target: CONTAINER.home },
    { kind: "tmpfs", target: CONTAINER.run, mode: 0o755, owner },
    ...scratch.map((target): Mount => ({ kind: "tmpfs", target })),
  ];
}

/** What a role asked for and did not get. */
function unmetRequests({ grants, requests }: ProfileChoice, { dind, network }: Tiers): string[] {
  const unmet: string[] = [];
  if (requests.dind === "none" && grants.dind && grants.dind !== "none") {
    unmet.push('This role sets dind = "none", so it gets no Docker sidecar.');
  } else if (requests.dind === "privileged" && dind === "rootless") {
    unmet.push("This role asks for a privileged Docker sidecar, and gets the rootless one.");
  } else if (requests.dind && requests.dind !== "none" && dind === "none") {
    unmet.push("This role asks for a Docker sidecar, and has none. Add --docker, or set dind in [docker.grants].");
  }
  const capabilities = requests.capabilities_add.filter((name) => !grants.capabilities_add.includes(name));
  if (capabilities.length > 0) {
    unmet.push(`This role asks for ${capabilities.join(", ")}. Only capabilities_add in [docker.grants] gives that.`);
  }
  const hosts = requests.allowed_hosts.filter((entry) => !grants.allowed_hosts.includes(entry));
  if (network !== "open" && hosts.length > 0) {
    unmet.push(`This role asks to reach ${hosts.join(", ")}. Only allowed_hosts in [docker.grants] gives that.`);
  }
  return unmet;
}

function refuseImpossible({ profile, grants, requests }: ProfileChoice, tiers: Tiers): void {
  if (requests.min_profile && PROFILES.indexOf(profile) < PROFILES.indexOf(requests.min_profile)) {
    throw new JackinError("profile-too-tight", `This role needs the ${requests.min_profile} profile, not ${profile}.`, {
      fix: `If you trust it with that, add --docker-profile ${requests.min_profile}.`,
    });
  }
  if (tiers.network !== "open" && tiers.dind === "privileged") {
    throw badGrant(
      `A privileged Docker sidecar could leave network = "${tiers.network}".`,
      'Set dind = "rootless" in [docker.grants].',
    );
  }
  const wayOut = grants.capabilities_add.find((name) => ESCAPE_CAPABILITIES.includes(name));
  if (tiers.network !== "open" && wayOut) {
    throw badGrant(
      `With ${wayOut}, an agent could leave network = "${tiers.network}".`,
      "Remove it from capabilities_add.",
    );
  }
  if (grants.user === "root" && tiers.sudo) {
    throw badGrant('user = "root" and sudo exclude each other.', "Remove user from [docker.grants].");
  }
}

/** Grants change a profile in either direction. A role's requests can only take away. */
export function resolveProfile(choice: ProfileChoice, engine: EngineInfo): ResolvedProfile {
  const { profile, grants, requests } = choice;
  const defaults = TIERS[profile];
  const tiers: Tiers = {
    network: grants.network ?? defaults.network,
    dind: requests.dind === "none" ? "none" : (grants.dind ?? defaults.dind),
    sudo: grants.sudo ?? defaults.sudo,
    system_writes: grants.system_writes ?? defaults.system_writes,
  };
  refuseImpossible(choice, tiers);
  const { network, dind, sudo, system_writes: writable } = tiers;
  const { limits, warnings } = resolveLimits(profile, grants, engine);
  warnings.push(...unmetRequests(choice, tiers));
  if (grants.user && grants.user !== "agent") {
    warnings.push("The user grant is ignored: panes run as you, so that files stay yours. For root, grant sudo.");
  }
  if (grants.capabilities_add.length > 0 && !sudo) {
    warnings.push("Only root holds the capabilities in capabilities_add. To use them, grant sudo as well.");
  }
  if (dind === "privileged") {
    warnings.push("The Docker sidecar is privileged: through it, the agent can become root on the engine's machine.");
  }
  return {
    network,
    dind,
    sudo,
    limits,
    warnings,
    security: {
      capabilities: defaults === TIGHT ? MINIMAL_CAPABILITIES : undefined,
      addedCapabilities: grants.capabilities_add,
      escalation: sudo,
      readonlyRoot: !writable,
      sealed: network !== "open",
    },
    additions: {
      mounts: writable ? [] : writableFolders(profile, engine.operator),
      env: { JACKIN_NETWORK_MODE: network, JACKIN_SUDO: sudo ? "1" : "0" },
    },
  };
}
