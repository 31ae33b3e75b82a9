import { inside, launchSandbox, loadDetached } from "../../test/support/instances.ts";
import type { Sandbox } from "../../test/support/sandbox.ts";
import { elapsedMs, medians } from "./measure.ts";
import type { Row } from "./report.ts";

interface Fixture {
  sandbox: Sandbox;
  shared: string;
  isolated: string;
}

const COMMANDS: Record<string, (fixture: Fixture) => string[]> = {
  "workspace list": () => ["workspace", "list"],
  "workspace show": () => ["workspace", "show", "w1"],
  "workspace edit": () => ["workspace", "edit", "w1", "--keep-awake"],
  "config env set": () => ["config", "env", "set", "A", "b"],
  "complete a workspace": () => ["complete", "--", "workspace", "show", ""],
  doctor: () => ["doctor"],
  status: () => ["status"],
  "status of one instance": ({ sandbox, shared }) => ["status", sandbox.project, shared],
  "hardline --inspect": ({ shared }) => ["hardline", "--inspect", shared],
  usage: ({ shared }) => ["usage", shared],
  "read --history": ({ shared }) => ["read", shared, "--history"],
  exec: ({ shared }) => ["exec", shared, "--", "true"],
  "diff --stat": ({ isolated }) => ["diff", isolated, "--stat"],
  "load --dry-run": () => ["load", "--dry-run"],
  "load --detach": () => ["load", "--shell", "--detach"],
};

async function fill(sandbox: Sandbox, files: number, workspaces: number): Promise<Fixture> {
  const name = (index: number): string => `src/${index % 100}/${Math.floor(index / 2000)}/file-${index}.txt`;
  const tree = Array.from({ length: files }, (_, index) => `M 644 inline ${name(index)}\ndata <<END\n${index}\nEND\n`);
  const commit = `commit refs/heads/main\ncommitter A <a@example.test> 0 +0000\ndata 0\n${tree.join("")}`;
  await sandbox.sh("git init -q && git fast-import --quiet && git reset -q --hard", { stdin: commit });
  for (let index = 1; index <= workspaces; index++) {
    const mount = `[[mounts]]\nsrc = "${sandbox.bin}"\ndst = "/work"\n`;
    sandbox.write(`home/.config/jackin/workspaces/w${index}.toml`, `workdir = "/work"\n${mount}`);
  }
  const shared = await loadDetached(sandbox);
  const isolated = await loadDetached(sandbox, ["--shell", "--isolate"]);
  await inside(sandbox, isolated, `echo changed > ${name(0)}; echo new > new.txt`);
  await sandbox.must(["jackin", "send", shared.id, `seq ${files / 10}; echo fi''lled`]);
  await sandbox.must(["jackin", "wait", shared.id, "--match", "filled"]);
  return { sandbox, shared: shared.id, isolated: isolated.id };
}

/** Each command with 100,000 files, 100 workspaces and full history, beside itself with 100 files and 10 workspaces. */
export default async function* commands(): AsyncIterable<Row> {
  await using smallSandbox = await launchSandbox();
  await using largeSandbox = await launchSandbox();
  const [small, large] = [await fill(smallSandbox, 100, 10), await fill(largeSandbox, 100_000, 100)];
  for (const [measure, words] of Object.entries(COMMANDS)) {
    const time = (fixture: Fixture) => (): Promise<number> =>
      elapsedMs(() => fixture.sandbox.must(["jackin", ...words(fixture)]));
    const { ours, ...peers } = await medians(5, { ours: time(large), "itself, small": time(small) });
    yield { measure, unit: "ms", ours, peers };
  }
}
