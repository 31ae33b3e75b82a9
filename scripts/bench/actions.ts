import { BASH, startCapsule } from "../../test/support/capsule.ts";
import { median, untilOutput } from "./measure.ts";
import { generate } from "./mux/workloads.ts";
import type { Row } from "./report.ts";

const SIZE = { cols: 400, rows: 120 };
const TABS = 32;
const ROUNDS = 5;
const FRAME_END = "\x1b[?2026l";
/** Longer than a pane rests between two resizes. */
const REST_MS = 200;
const click = (column: number): string => `\x1b[<0;${column};5M\x1b[<0;${column};5m`;

/** What to send, and what to send before the next round. `\x02` is the prefix. */
const ACTIONS: readonly (readonly [name: string, keys: string, undo: string])[] = [
  ["open the palette", "\x1c", "\x1c"],
  ["switch tabs", "\x02n", "\x02p"],
  ["scroll by wheel", "\x1b[<64;5;5M", ""],
  ["copy a word", click(5) + click(5), click(9)],
  ["search, many matches", "\x02/e", "\x03\x03"],
  ["search, no match", "\x02/¤", "\x03\x03"],
  ["split", "\x02%", "\x02h"],
  ["move a divider", "\x02=l", "\r"],
  ["zoom", "\x02z", "\x02z"],
];

/** From a key or click to the frame that answers it, on a large screen with every tab's history full. */
export default async function* actions(): AsyncIterable<Row> {
  await using capsule = await startCapsule(BASH);
  const terminal = capsule.attach({ ...SIZE, env: { JACKIN_PREFIX: "C-b" } });
  await terminal.waitFor("ready$");
  const fill = `cat ${capsule.sandbox.write("history", generate("plain", 4))}; echo full$?`;
  for (let tab = 1; tab < TABS; tab++) await capsule.read(await capsule.open(`${fill}; exec cat`), "full0");
  terminal.type(`${fill}\r`);
  await terminal.waitFor("full0");
  for (const [name, keys, undo] of ACTIONS) {
    const samples: number[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      await Bun.sleep(REST_MS);
      samples.push((await untilOutput(terminal, FRAME_END, () => terminal.type(keys))).ms);
      await Bun.sleep(REST_MS);
      terminal.type(undo);
    }
    yield { measure: name, unit: "ms", ours: median(samples), target: { atMost: 16 } };
  }
}
