import { mkdirSync } from "node:fs";
import { inspectCheckout } from "../../src/capsule/work/inspect.ts";
import { InstanceStore } from "../../src/host/instances/store.ts";
import { assessWork } from "../../src/host/isolation/assess.ts";
import { prepareMounts } from "../../src/host/isolation/prepare.ts";
import { readCheckouts } from "../../src/host/isolation/records.ts";
import { resolvePaths } from "../../src/host/system/paths.ts";
import { Sandbox } from "./sandbox.ts";

/** Shell helpers: `save FILE TEXT` writes a file and commits it. */
export const GIT_HELPERS = `save() { mkdir -p "$(dirname "$1")"; printf '%b\\n' "$2" > "$1"; git add "$1"; git commit -qm "Save $1"; }\n`;

/** Makes the cwd a repository with one commit. */
export const NEW_REPOSITORY = `git init -q; printf 'node_modules\\n.env\\n' > .gitignore; seq 20 > a; echo b > b; git add .; git commit -qm First
git config user.name 'Test Operator'; git config user.email operator@example.test`;

/** Isolation on real Git, with the capsule's inspection run in this process instead of a container. */
export class WorkRig extends Sandbox {
  readonly paths = resolvePaths({ HOME: this.home });
  readonly said: string[] = [];
  readonly site = {
    id: "k7p9m2xq",
    container: "jk-k7p9m2xq-test",
    paths: this.paths,
    folders: new InstanceStore(this.paths).folders("k7p9m2xq"),
    runtime: { image: "none", uid: 0, gid: 0 },
    engine: {
      runContainer: async ({ command, mounts }) => {
        const checkout = readCheckouts(this.site).find(({ folder }) => folder === mounts[0].source);
        const { report, bundles } = await inspectCheckout(
          { ...checkout, dst: checkout.folder },
          [this.bin],
          command.at(-1),
        );
        return { code: 0, stderr: "", stdout: Buffer.concat([Buffer.from(`${JSON.stringify(report)}\n`), ...bundles]) };
      },
    },
  };

  static async start(setup = ""): Promise<WorkRig> {
    const rig = new WorkRig();
    mkdirSync(rig.site.folders.state, { recursive: true });
    await rig.host(`${NEW_REPOSITORY}\n${setup}`);
    return rig;
  }

  static async isolated(setup = "", isolation = "clone"): Promise<WorkRig> {
    const rig = await WorkRig.start(setup);
    await rig.prepare(isolation);
    return rig;
  }

  prepare(isolation = "clone", request = {}) {
    const mounts = [{ src: this.project, dst: "/srv/app", readonly: false, isolation }];
    const say = (text: string) => this.said.push(text);
    const stage = { signal: new AbortController().signal, update() {}, output() {}, notice: say, warn: say };
    return prepareMounts(this.site, { mounts, force: false, copyIgnored: [], interactive: false, ...request }, stage);
  }

  get folder(): string {
    return readCheckouts(this.site)[0].folder;
  }

  host(script: string): Promise<string> {
    return this.sh(GIT_HELPERS + script);
  }

  agent(script: string): Promise<string> {
    return this.sh(GIT_HELPERS + script, { cwd: this.folder });
  }

  async summary(): Promise<string> {
    return (await assessWork(this.site))[0].summary;
  }
}

/** Adds the submodule `lib`. */
export const ADD_SUBMODULE = `git init -q ../lib; (cd ../lib; save code one)
git -c protocol.file.allow=always submodule -q add "$PWD/../lib" lib; git commit -qm Submodule`;

/** What must work inside in every mode. The last line is what husky's install does. */
export const EVERYDAY_GIT = `git init -q --bare /tmp/remote.git; git remote add up /tmp/remote.git
git switch -qc feature; save feature.txt 1; git push -qu up feature; git branch -m renamed
mkdir -p .husky/_; echo '*' > .husky/_/.gitignore; git config core.hooksPath .husky/_`;
