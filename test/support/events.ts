import type { Sandbox } from "./sandbox.ts";
import { until } from "./wait.ts";

/** Runs `jackin events` until the sandbox is disposed of. */
export function watchEvents(sandbox: Sandbox, args: string[] = []) {
  const child = sandbox.spawn(["jackin", "events", ...args]);
  const seen: Record<string, unknown>[] = [];
  void (async () => {
    let rest = "";
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
      const lines = (rest + text).split("\n");
      rest = lines.pop() ?? "";
      seen.push(...lines.map((line) => JSON.parse(line)));
    }
  })();
  return {
    child,
    seen,
    /** The first event that has these fields. */
    find: (fields: object) =>
      until(
        () => seen.find((event) => Bun.deepMatch(fields, event)),
        () => `the event ${JSON.stringify(fields)} among ${JSON.stringify(seen)}`,
      ),
  };
}
