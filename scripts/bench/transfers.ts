import { randomBytes } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { png } from "../../test/support/desktop.ts";
import { docker } from "../../test/support/engine.ts";
import { choose, hostSession } from "../../test/support/host-session.ts";
import { until } from "../../test/support/wait.ts";
import { echoSamples, elapsedMs, medians, percentile, residentMb, untilOutput } from "./measure.ts";
import type { Row } from "./report.ts";

type Session = Awaited<ReturnType<typeof hostSession>>;

const FILE_MIB = 64;
const ROUNDS = 5;
const KEYS = 150;

/** From Enter in the prompt until the copy has its name on the host. */
async function exportMs({ terminal, downloads, exported }: Session): Promise<number> {
  rmSync(downloads, { recursive: true, force: true });
  choose(terminal, "Export file");
  terminal.type("large.bin");
  await terminal.waitFor(/│ +large\.bin/);
  return elapsedMs(async () => {
    terminal.type("\r");
    while (!exported().includes("large.bin")) await Bun.sleep(2);
  });
}

async function* memory(session: Session, transport: string): AsyncIterable<Row> {
  const daemon = await docker(["inspect", "--format", "{{.State.Pid}}", session.instance.container]);
  const sides = Object.entries({ host: session.terminal.child.pid, capsule: Number(daemon) }).map(([side, pid]) => {
    // This resets the kernel's high-water mark.
    writeFileSync(`/proc/${pid}/clear_refs`, "5");
    return { side, pid, before: residentMb([pid]) };
  });
  await exportMs(session);
  for (const { side, pid, before } of sides) {
    const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
    const measure = `memory growth in an export, ${side}, ${transport}`;
    yield { measure, unit: "MiB", ours: peak - before, target: { atMost: FILE_MIB / 2 } };
  }
}

async function exportSpeed(session: Session, transport: string): Promise<Row> {
  const { sandbox, instance } = session;
  const copy = `${sandbox.root}/copy.bin`;
  const { ours, ...peers } = await medians(ROUNDS, {
    ours: () => exportMs(session),
    "docker cp": () => {
      rmSync(copy, { force: true });
      return elapsedMs(() => docker(["cp", `${instance.container}:${sandbox.project}/large.bin`, copy]));
    },
  });
  return { measure: `export 64 MiB, ${transport}`, unit: "ms", ours, peers, target: { atMost: 1, peer: "docker cp" } };
}

async function paste({ desktop, sandbox, terminal }: Session, transport: string): Promise<Row> {
  await desktop.copy(png(5_000_000));
  const xclip = "xclip -selection clipboard -out -target image/png".split(" ");
  const { ours, ...peers } = await medians(ROUNDS, {
    async ours() {
      const { ms } = await untilOutput(terminal, "/jackin/run/clipboard/", () => terminal.type("\x16"));
      terminal.type("\x15");
      await terminal.waitFor((text) => !/^\/jackin\/run/m.test(text));
      return ms;
    },
    xclip: () => elapsedMs(() => sandbox.spawn(xclip).stdout.bytes()),
  });
  const measure = `Ctrl+V of 5 MB, beyond xclip's time, ${transport}`;
  return { measure, unit: "ms", ours: ours - peers.xclip, peers, target: { atMost: 100 } };
}

/** Only keys whose echo came while the export's draft was still there count. */
async function echo(session: Session, transport: string): Promise<Row> {
  const { terminal, downloads, exported } = session;
  const idle = percentile(await echoSamples(terminal, KEYS), 0.99);
  const busy: number[] = [];
  while (busy.length < KEYS) {
    rmSync(downloads, { recursive: true, force: true });
    terminal.type("\x15");
    choose(terminal, "Export file\rlarge.bin");
    await until(() => exported().length > 0, "the export");
    await terminal.waitFor((text) => !/[&^]/.test(text));
    while (!exported().includes("large.bin")) busy.push(...(await echoSamples(terminal, 2)));
  }
  const measure = `key echo p99 in an export, beyond idle, ${transport}`;
  return { measure, unit: "ms", ours: percentile(busy, 0.99) - idle, peers: { idle }, target: { atMost: 10 } };
}

export default async function* transfers(): AsyncIterable<Row> {
  for (const transport of ["socket", "exec"]) {
    await using session = await hostSession({ transport });
    session.sandbox.write("project/large.bin", randomBytes(FILE_MIB * 1024 * 1024));
    session.terminal.type("clear; printf '\\n\\n\\n\\n\\n\\n\\n\\nready-%s\\n' $?; cat\r");
    await session.terminal.waitFor("ready-0");
    yield* memory(session, transport);
    yield await exportSpeed(session, transport);
    yield await paste(session, transport);
    yield await echo(session, transport);
  }
}
