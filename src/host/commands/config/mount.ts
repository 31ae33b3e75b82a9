import { existsSync } from "node:fs";
import { defineCommand, formatFlag } from "../../../shared/cli/command.ts";
import { print, printJson, warn } from "../../../shared/cli/output.ts";
import { JackinError } from "../../../shared/errors.ts";
import { editConfig } from "../../config/edit.ts";
import type { Config } from "../../config/load.ts";
import { confirmSensitive } from "../../config/mount-checks.ts";
import { describeMount, type Mount, parseDestination, parseSource } from "../../config/mounts.ts";
import { parseScope } from "../../config/selector.ts";
import { type GlobalMount, globalMounts, scopesOf } from "../../config/settings.ts";
import { here, openConfig, printTable } from "./common.ts";

const args = { name: { help: "The mount's name", required: true } } as const;
const scopeFlag = { value: "SCOPE", help: "Only for this role, or for namespace/*" } as const;

function keyOf(name: string, scope: string | undefined): string[] {
  return ["docker", "mounts", ...(scope === undefined ? [] : [scope]), name];
}

/** A clash that is saved would stop every later launch. */
function assertRoom(config: Config, { name, scope, dst }: GlobalMount): void {
  for (const other of globalMounts(config)) {
    const together = scopesOf(scope).includes(other.scope) || scopesOf(other.scope).includes(scope);
    if (together && other.dst === dst && other.name !== name) {
      throw new JackinError("mount-conflict", `The global mount ${other.name} already uses ${dst}.`, {
        fix: "Remove it first, or choose another destination.",
      });
    }
    if ((scope === undefined && other.scope === name) || (other.scope === undefined && other.name === scope)) {
      throw new JackinError("mount-conflict", `${scope ?? name} cannot be both a scope and an unscoped mount's name.`, {
        fix: "Give the unscoped mount another name.",
      });
    }
  }
}

export const add = defineCommand({
  args,
  flags: {
    src: { value: "PATH", help: "The host path", required: true },
    dst: { value: "PATH", help: "The container path", required: true },
    readonly: { help: "The container cannot change it" },
    scope: scopeFlag,
  },
  examples: [
    "jackin config mount add gradle --src ~/.gradle --dst /home/agent/.gradle",
    "jackin config mount add handbook --src ~/handbook --dst /handbook --readonly --scope 'acme/*'",
  ],
  async run({ args, flags }) {
    const { paths, place } = here();
    const name = args.name.trim();
    const scope = flags.scope === undefined ? undefined : parseScope(flags.scope);
    const stored = { src: parseSource(flags.src, place), dst: parseDestination(flags.dst), readonly: flags.readonly };
    const mount: Mount = { ...stored, isolation: "shared" };
    await confirmSensitive([mount], paths);
    await editConfig(paths, (draft, config) => {
      assertRoom(config, { ...mount, name, scope });
      draft.set(keyOf(name, scope), stored);
    });
    if (!existsSync(mount.src)) warn(`${mount.src} does not exist yet; launches fail until it does.`);
    print(`Added mount ${name}: ${describeMount(mount)}.`);
  },
});

export const remove = defineCommand({
  args,
  flags: { scope: scopeFlag },
  examples: ["jackin config mount remove gradle"],
  async run({ args, flags }) {
    const name = args.name.trim();
    const scope = flags.scope === undefined ? undefined : parseScope(flags.scope);
    await editConfig(here().paths, (draft, config) => {
      if (globalMounts(config).some((mount) => mount.name === name && mount.scope === scope)) {
        return draft.remove(keyOf(name, scope));
      }
      throw new JackinError("no-mount", `There is no ${scope ?? "unscoped"} global mount named "${name}".`, {
        fix: "`jackin config mount list` shows names and scopes.",
      });
    });
    print(`Removed mount ${name}.`);
  },
});

export const list = defineCommand({
  flags: { format: formatFlag },
  examples: ["jackin config mount list"],
  async run({ flags }) {
    const mounts = globalMounts((await openConfig()).config);
    if (flags.format === "json") {
      const data = mounts.map(({ name, scope, src, dst, readonly }) => ({
        name,
        scope: scope ?? null,
        src,
        dst,
        readonly,
      }));
      return printJson({ data });
    }
    printTable(
      ["Name", "Scope", "Source", "Destination", "Mode"],
      mounts.map(({ name, scope, src, dst, readonly }) => [
        name,
        scope ?? "all roles",
        src,
        dst,
        readonly ? "read-only" : "read-write",
      ]),
      "No global mounts.",
    );
  },
});
