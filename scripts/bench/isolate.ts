import { engineSandbox } from "../../test/support/engine.ts";
import type { Sandbox } from "../../test/support/sandbox.ts";
import { elapsedMs, medians } from "./measure.ts";
import type { Row } from "./report.ts";

const SIZES = [
  { files: 2000, rounds: 9 },
  { files: 20_000, rounds: 5 },
];

/** Distinct files of about 2 kB, ten to a folder, in one packed commit. */
async function makeRepository(sandbox: Sandbox, files: number): Promise<void> {
  const entries = Array.from({ length: files }, (_, index) => {
    const text = Array.from({ length: 60 }, (_, line) => `const v${line} = ${Bun.hash(`${index}:${line}`)};\n`).join(
      "",
    );
    return `M 644 inline p${index % 50}/m${Math.floor(index / 500)}/f${index}.ts\ndata ${text.length}\n${text}\n`;
  });
  await sandbox.sh("git init -q");
  const commit = "commit refs/heads/main\ncommitter Bench <bench@example.test> 1 +0000\ndata 5\nFiles\n";
  await sandbox.must(["git", "fast-import", "--quiet"], { stdin: commit + entries.join("") });
  // Git reads again any file that is as new as the index, which no repository in use has 20,000 of.
  await sandbox.sh("git reset -q --hard; sleep 1.1; git status -s");
}

export default async function* isolate(): AsyncIterable<Row> {
  for (const { files, rounds } of SIZES) {
    await using sandbox = await engineSandbox();
    await makeRepository(sandbox, files);
    const load =
      (...flags: string[]) =>
      async (): Promise<number> => {
        const ms = await elapsedMs(() => sandbox.must(["jackin", "load", "--shell", "--detach", ...flags]));
        await sandbox.sh("jackin eject agent-smith --all --purge; sync");
        return ms;
      };
    const clone = async (): Promise<number> => {
      const ms = await elapsedMs(() => sandbox.must(["git", "clone", "-q", "--no-hardlinks", ".", "../copy"]));
      await sandbox.sh("rm -rf ../copy; sync");
      return ms;
    };
    const times = await medians(rounds, { shared: load(), isolated: load("--isolate"), clone });
    yield {
      measure: `what --isolate adds to load, ${files} files`,
      unit: "ms",
      ours: times.isolated - times.shared,
      peers: { "git clone": times.clone, "shared load": times.shared },
      target: { atMost: 1.2, peer: "git clone" },
    };
  }
}
