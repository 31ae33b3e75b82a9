import { plainFlags, sendReport } from "./status/hook.ts";

const words = process.argv.slice(2);
// An agent waits for its hooks, so a plain report loads none of the command machinery.
const report = words[0] === "report-event" && plainFlags(words.slice(1));
if (report) {
  await sendReport(report);
  process.exit(0);
}
const [{ runProgram }, { capsule }] = await Promise.all([
  import("../shared/cli/run.ts"),
  import("./commands/index.ts"),
]);
process.exit(await runProgram(capsule, words));
