import { covers, formatTarget, parseEntries } from "../../shared/gateway/rules.ts";
import type { PortPair } from "../../shared/protocol/messages/ports.ts";
import type { Remote } from "./remote.ts";
import type { GitSettings } from "./repository.ts";
import type { Destination } from "./tools.ts";

export type SshAgent = { kind: "not-granted" } | { kind: "missing" } | { kind: "forwarded"; keys: readonly string[] };

export interface Verdict {
  works: boolean;
  text: string;
}

export interface PushFacts {
  name: string;
  remote: Remote;
  agent: SshAgent;
  /** The hosts for which the instance has a token. */
  tokenHosts: readonly string[];
  network: "open" | "allowlist" | "none";
  allowedHosts: readonly string[];
  hostPorts: readonly PortPair[];
  /** Looked up only for an SSH remote with the agent. */
  destination?: (Destination & { known: boolean }) | undefined;
}

const GRANT = "add --ssh-agent, or set ssh_agent = true in [docker.grants]";
const LOGIN = "run `gh auth login` here, then load again";

export const LOCAL_NAMES = ["localhost", "127.0.0.1", "::1"];

function sshObstacle(
  { agent, destination: to, network, allowedHosts, hostPorts }: PushFacts,
  host: string,
): string | undefined {
  if (agent.kind === "not-granted") {
    return `the instance has no SSH key. To mend it, ${GRANT}${host === "github.com" ? `; or ${LOGIN}` : ""}.`;
  }
  if (agent.kind === "missing" || !to) return "it needs your SSH agent.";
  if (agent.keys.length === 0) return "your SSH agent holds no key. Run `ssh-add` here.";
  if (to.proxied) return `your ssh reaches ${host} through ProxyJump or ProxyCommand, which the instance does not get.`;
  const local = LOCAL_NAMES.includes(to.hostname);
  if (local && !hostPorts.some(({ port }) => port === to.port)) {
    return `it is on this machine. Add --host-port ${to.port}.`;
  }
  if (!local && network === "none") return "the instance has no network.";
  const target = { host: to.hostname.toLowerCase(), port: to.port };
  if (!local && network === "allowlist" && !covers(parseEntries(allowedHosts), target)) {
    return `it is not on the allowlist. Add "${formatTarget(target)}" to allowed_hosts, or allow it when it is blocked.`;
  }
  return to.known ? undefined : `${host} is not in your known_hosts. Run \`git fetch\` here once, then load again.`;
}

/** Judged from what the instance is given; the server is not asked. Nothing for a remote that we cannot judge. */
export function pushVerdict(facts: PushFacts): Verdict | undefined {
  const { name, remote, agent, tokenHosts, network } = facts;
  if (remote.kind === "other") return undefined;
  const push = `A push to ${name} (${remote.host})`;
  const verdict = (obstacle: string | undefined, means: string): Verdict =>
    obstacle
      ? { works: false, text: `${push} will not work: ${obstacle}` }
      : { works: true, text: `${push} will work, with ${means}.` };
  const hasToken = tokenHosts.includes(remote.host.toLowerCase());
  // Without the agent, Git in the container takes HTTPS to a host that it has a token for.
  if (remote.kind === "ssh" && (agent.kind === "forwarded" || !hasToken)) {
    return verdict(sshObstacle(facts, remote.host), "your SSH agent");
  }
  if (network === "none") return verdict("the instance has no network.", "");
  const mend = remote.host === "github.com" ? LOGIN : "use its SSH address and --ssh-agent";
  return verdict(hasToken ? undefined : `the instance has no token for it. To mend it, ${mend}.`, "your GitHub token");
}

export interface Signing {
  /** The key to sign with; without one, nothing is signed. */
  key: string | undefined;
  /** The settings that sign unasked. */
  automatic: string[];
  verdict?: Verdict;
}

export const AUTOMATIC_SIGNING = ["commit.gpgsign", "tag.gpgsign", "tag.forcesignannotated"];

/** `wanted` is the public key that the settings name, if it could be found. */
export function planSigning(settings: GitSettings, agent: SshAgent, wanted: string | undefined): Signing {
  const automatic = AUTOMATIC_SIGNING.filter((key) => /^(true|yes|on|1)$/i.test(settings.get(key) ?? ""));
  const unsigned = (why: string): Signing => ({
    key: undefined,
    automatic: [],
    ...(automatic.length > 0 && { verdict: { works: false, text: `Commits inside are not signed: ${why}.` } }),
  });
  const withSsh = settings.get("gpg.format")?.toLowerCase() === "ssh";
  if (automatic.length > 0 && !withSsh) return unsigned("only an SSH key can sign there (gpg.format = ssh)");
  if (agent.kind !== "forwarded") return unsigned(agent.kind === "missing" ? "that needs your SSH agent" : GRANT);
  // Another key than the one that the operator named would sign as someone else.
  const key = withSsh && settings.has("user.signingkey") ? agent.keys.find((each) => each === wanted) : agent.keys[0];
  if (!key) return unsigned("your SSH agent does not hold your signing key. Run `ssh-add`, then load again");
  const verdict = { works: true, text: "Commits are signed through your SSH agent." };
  return { key, automatic, ...(automatic.length > 0 && { verdict }) };
}
