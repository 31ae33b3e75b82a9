import { realpathSync } from "node:fs";
import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { print, printJson, warn } from "../../../shared/cli/output.ts";
import { JackinError } from "../../../shared/errors.ts";
import { redact } from "../../../shared/trace.ts";
import { parseRoleSelector } from "../../config/selector.ts";
import { forgetTrust, trustContents } from "../../roles/local.ts";
import { resolveRole } from "../../roles/role.ts";
import { devcontainerOrigin, isOfficial, isTrusted, knownRoles, roleSource } from "../../roles/source.ts";
import { recordTrust } from "../../roles/trust.ts";
import { openConfig, printTable } from "./common.ts";

const args = {
  role: { help: "name, namespace/name, a folder, or devcontainer for this directory's", required: true },
} as const;

async function setTrust(typed: string, trusted: boolean): Promise<void> {
  const { paths, place, config } = await openConfig();
  const selector = parseRoleSelector(typed, place);
  const source = roleSource(selector, config);
  if (source.kind === "folder" || source.kind === "devcontainer") {
    const directory = realpathSync(place.cwd);
    const what = source.kind === "folder" ? selector : `The devcontainer of ${directory}`;
    if (!trusted) {
      forgetTrust(paths, source.kind === "folder" ? source.path : devcontainerOrigin(directory));
      return print(`${what} is not trusted.`);
    }
    const stage = { signal: new AbortController().signal, update: (): void => undefined, warn };
    const { local } = await resolveRole({ paths, config, selector, project: { directory, workdir: directory }, stage });
    if (local) trustContents(paths, local);
    return print(`${what} is trusted until its files change.`);
  }
  if (source.kind !== "git" || isOfficial(selector, config)) {
    const why = `${selector} is built in, so it is always trusted.`;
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
  examples: ["jackin config trust grant acme/reviewer", "jackin config trust grant devcontainer"],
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
