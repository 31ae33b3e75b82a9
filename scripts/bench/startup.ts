import { Sandbox } from "../../test/support/sandbox.ts";
import { compile, HOST_TARGET } from "../lib/compile.ts";
import { JACKIN } from "../lib/root.ts";
import { elapsedMs, medians } from "./measure.ts";
import type { Row } from "./report.ts";

/** The floor for any command: a program that does nothing, compiled as ours are. */
export async function compileEmptyProgram(sandbox: Sandbox): Promise<string> {
  const outfile = `${sandbox.bin}/empty`;
  await compile({ entrypoints: [sandbox.write("empty.ts", "export {};")], target: HOST_TARGET, outfile });
  return outfile;
}

export default async function* startup(): AsyncIterable<Row> {
  await using sandbox = new Sandbox();
  const program = await compileEmptyProgram(sandbox);
  const time = (argv: string[]) => (): Promise<number> => elapsedMs(() => Bun.spawnSync(argv, { env: sandbox.env }));
  for (const flag of ["--help", "--version"]) {
    const { ours, empty } = await medians(60, { ours: time([JACKIN, flag]), empty: time([program]) });
    yield { measure: `jackin ${flag}`, unit: "ms", ours, peers: { empty }, target: { atMost: 2, peer: "empty" } };
  }
}
