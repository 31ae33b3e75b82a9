import { existsSync } from "node:fs";
import { toJackinError } from "../../shared/errors.ts";
import { run } from "../../shared/process.ts";
import { count } from "../../shared/text.ts";
import { clipboardCheck, hostActionsCheck, openerCheck } from "../affordances/checks.ts";
import { loadConfig, loadWorkspaces } from "../config/load.ts";
import { connectEngine } from "../engine/connect.ts";
import type { Engine, EngineInfo } from "../engine/engine.ts";
import { LABEL } from "../engine/spec.ts";
import { InstanceStore } from "../instances/store.ts";
import { readCheckouts } from "../isolation/records.ts";
import { embeddedCapsule } from "../system/embedded.ts";
import type { Paths } from "../system/paths.ts";
import type { Finding } from "./check.ts";
import { diskSpace, writable } from "./local-checks.ts";

interface Context {
  paths: Paths;
  /** Rejects if the engine does not answer. */
  engine: Promise<{ engine: Engine; info: EngineInfo }>;
}

/** A check that throws has failed, with the error's message and fix. */
type Check = (context: Context) => Finding | Promise<Finding>;

const EARLIEST_PLAUSIBLE = Date.UTC(2025, 0);

function ok(message: string): Finding {
  return { status: "ok", message };
}

function withEngine(check: (found: Awaited<Context["engine"]>, paths: Paths) => ReturnType<Check>): Check {
  return ({ engine, paths }) =>
    engine.then(
      (found) => check(found, paths),
      (): Finding => ({ status: "skip", message: "It needs the engine." }),
    );
}

function program(name: string, status: Finding["status"], use: string): Finding {
  const path = Bun.which(name);
  return path ? ok(`Found ${path}.`) : { status, message: `${name} is not on PATH.`, hint: `Install it for ${use}.` };
}

async function configFiles({ paths }: Context): Promise<Finding> {
  const warnings: string[] = [];
  const warn = (text: string): void => void warnings.push(text);
  const { workspaces, broken } = await loadWorkspaces(paths, await loadConfig(paths, warn), warn);
  if (broken.length > 0) {
    return { status: "fail", message: broken.map(({ error }) => error.message).join("\n"), hint: broken[0]?.error.fix };
  }
  if (warnings.length > 0) return { status: "warn", message: warnings.join("\n") };
  return ok(`The settings and ${count(workspaces.length, "workspace")} load.`);
}

async function githubLogin(): Promise<Finding> {
  if (!Bun.which("gh")) return program("gh", "warn", "agents to push and open pull requests as you");
  const { code } = await run(["gh", "auth", "token"], { secret: true, timeoutMs: 10_000 });
  return code === 0
    ? ok("gh is signed in.")
    : { status: "warn", message: "gh is not signed in.", hint: "Run `gh auth login`." };
}

async function onePassword({ paths }: Context): Promise<Finding> {
  const settings = await loadConfig(paths, () => {}).then(
    async (config) => [{ ...config, file: undefined }, (await loadWorkspaces(paths, config, () => {})).workspaces],
    () => [],
  );
  if (JSON.stringify(settings).includes('"op":"op://'))
    return program("op", "warn", "the 1Password values in your settings");
  return { status: "skip", message: "No setting uses 1Password." };
}

function isolatedCheckouts({ paths }: Context): Finding {
  const store = new InstanceStore(paths);
  const { instances, unreadable } = store.list();
  if (unreadable[0]) return { status: "warn", message: unreadable[0].error.message, hint: unreadable[0].error.fix };
  const stale = instances.filter(({ id, container }) =>
    readCheckouts({ id, container, folders: store.folders(id), paths }).some(({ folder }) => !existsSync(folder)),
  );
  if (stale.length === 0) return ok("Every isolated checkout is in place.");
  const message = `A checkout of ${stale.map(({ id }) => id).join(", ")} is missing.`;
  return { status: "warn", message, hint: "Remove the instance with `jackin eject ID --purge`." };
}

/** In the order shown. A feature adds its check here. */
const CHECKS: Record<string, Check> = {
  docker_daemon: async ({ engine }) => ok(`The engine answers at ${(await engine).engine.address}.`),
  docker_version: withEngine(({ info }) => ok(`${info.name}, API ${info.apiVersion}, cgroup v${info.cgroupVersion}.`)),
  docker_cli: async ({ engine }) => {
    const podman = await engine.then(
      ({ info }) => info.podman,
      () => true,
    );
    return program(podman && Bun.which("podman") ? "podman" : "docker", "fail", "building images");
  },
  git: () => program("git", "warn", "roles from Git and isolated mounts"),
  disk_space: ({ paths }) => diskSpace(paths),
  config_dir: ({ paths }) => writable(paths.config, "JACKIN_CONFIG_DIR"),
  jackin_dir: ({ paths }) => writable(paths.root, "JACKIN_HOME_DIR"),
  config_files: configFiles,
  capsule_cache: withEngine(({ info }) =>
    ok(`Carries capsule ${embeddedCapsule(info.arch).sha256.slice(0, 12)} for ${info.arch}.`),
  ),
  gh_auth: githubLogin,
  op_cli: onePassword,
  host_actions: ({ paths }) => hostActionsCheck(paths),
  clipboard: clipboardCheck,
  opener: openerCheck,
  clock_skew: () =>
    Date.now() > EARLIEST_PLAUSIBLE
      ? ok("The clock is plausible.")
      : { status: "warn", message: "The clock is in the past, so TLS may fail.", hint: "Set the system time." },
  orphaned_containers: withEngine(async ({ engine }, paths) => {
    const store = new InstanceStore(paths);
    const orphans = (await engine.listContainers()).filter(({ labels }) => {
      const id = labels[LABEL.instance];
      return id !== undefined && !store.has(id);
    });
    if (orphans.length === 0) return ok("Every container belongs to an instance.");
    const message = `No instance owns ${orphans.map(({ name }) => name).join(", ")}.`;
    return { status: "warn", message, hint: "Remove them with `docker rm -f NAME`." };
  }),
  stale_isolation: isolatedCheckouts,
};

/** Runs all checks at once. */
export function runChecks(paths: Paths): Promise<(Finding & { name: string })[]> {
  const engine = Promise.try(async () => {
    const engine = connectEngine(paths);
    return { engine, info: await engine.info() };
  });
  return Promise.all(
    Object.entries(CHECKS).map(async ([name, check]) => {
      try {
        return { name, ...(await check({ paths, engine })) };
      } catch (thrown) {
        const { message, fix } = toJackinError(thrown);
        return { name, status: "fail" as const, message, hint: fix };
      }
    }),
  );
}
