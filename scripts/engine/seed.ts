import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { LABEL } from "../../src/host/engine/spec.ts";
import { BASE, DEBIAN, type Recipe, SIDECAR, writeFiles } from "../../src/host/images/recipe.ts";
import { note } from "../../src/shared/cli/output.ts";
import { withLock } from "../../src/shared/lock.ts";
import { Dockerd, must, STATE } from "./dockerd.ts";

// The seed engine shares the machine's network, to reach Debian. It only builds; the others get its images.
const seed = new Dockerd("seed");
const NO_NETWORKING = ["--bridge=none", "--iptables=false", "--ip-forward=false", "--ip-masq=false"];
const RECIPES = [BASE, SIDECAR];

export const PATIENT = { timeoutMs: 60 * 60_000, onWait: () => note("Waiting for another `engine` command") };

const builtMark = (recipe: Recipe): string => `${seed.data}/built-${recipe.tag}`;

/** Stands in for the official image, so that no registry is needed. */
async function importDebian(): Promise<void> {
  const root = `${STATE}/rootfs`;
  if (!existsSync(root)) {
    note("Bootstrapping Debian 13");
    rmSync(`${root}.draft`, { recursive: true, force: true });
    await must(["debootstrap", "--variant=minbase", "trixie", `${root}.draft`]);
    renameSync(`${root}.draft`, root);
  }
  const aptSettings = await must(["apt-config", "dump", "Acquire::Check-Date", "Acquire::Check-Valid-Until"]);
  writeFiles(root, {
    "etc/apt/apt.conf.d/jackin": `${aptSettings}\nAcquire::Languages "none";\nDPkg::Post-Invoke { "rm -f /var/cache/apt/archives/*.deb /var/cache/apt/*.bin"; };\n`,
    "etc/dpkg/dpkg.cfg.d/jackin": `force-unsafe-io\n${["doc", "man", "info", "locale"].map((name) => `path-exclude /usr/share/${name}/*\n`).join("")}`,
    "usr/sbin/policy-rc.d": "#!/bin/sh\nexit 101\n",
  });
  const script = 'tar -C "$1" --exclude="*.deb" -c . | docker --host "$2" import - "$3"';
  await must(["bash", "-o", "pipefail", "-c", script, "-", root, seed.host, DEBIAN]);
  rmSync(root, { recursive: true });
}

async function build(recipe: Recipe): Promise<void> {
  note(`Building ${recipe.tag}; the first time takes a few minutes`);
  const context = `${STATE}/context`;
  rmSync(context, { recursive: true, force: true });
  writeFiles(context, recipe.files);
  await seed.docker(["build", "--network=host", `--label=${LABEL.image}=${recipe.kind}`, "--tag", recipe.tag, context]);
  writeFileSync(builtMark(recipe), "");
}

async function withSeedRunning(work: () => Promise<void>): Promise<void> {
  await seed.start([], NO_NETWORKING);
  try {
    await work();
  } finally {
    await seed.stop();
    // Hard links cannot cross a mount.
    await seed.unmount();
  }
}

async function withBuiltSeed(work: () => Promise<void>): Promise<void> {
  const use = async (): Promise<void> => {
    const missing = RECIPES.filter((recipe) => !existsSync(builtMark(recipe)));
    if (missing.length > 0) {
      await withSeedRunning(async () => {
        if (!(await seed.hasImage(DEBIAN))) await importDebian();
        for (const recipe of missing) await build(recipe);
      });
    }
    await work();
  };
  await withLock(`${STATE}/seed.lock`, use, PATIENT);
}

/** Gives an engine that has no data yet the seed's images. Layers never change, so hard links do. */
export async function plantImages(engine: Dockerd): Promise<void> {
  if (existsSync(engine.data)) return;
  await withBuiltSeed(async () => {
    const draft = `${engine.data}.draft`;
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(draft, { mode: 0o710 });
    await must(["cp", "--archive", `${seed.data}/image`, draft]);
    if (existsSync(`${seed.data}/overlay2`)) await must(["cp", "--archive", "--link", `${seed.data}/overlay2`, draft]);
    else rmSync(`${draft}/image`, { recursive: true });
    renameSync(draft, engine.data);
  });
}

/** Loads into a running engine the images that it lacks, as after a change to a Dockerfile. */
export async function updateImages(engine: Dockerd): Promise<void> {
  const missing: string[] = [];
  for (const tag of [DEBIAN, ...RECIPES.map((recipe) => recipe.tag)]) {
    if (!(await engine.hasImage(tag))) missing.push(tag);
  }
  if (missing.length === 0) return;
  const script = 'docker --host "$1" save "${@:3}" | docker --host "$2" load';
  const copy = async (): Promise<void> => {
    note(`Loading ${missing.join(", ")}`);
    await must(["bash", "-o", "pipefail", "-c", script, "-", seed.host, engine.host, ...missing]);
  };
  await withBuiltSeed(() => withSeedRunning(copy));
}
