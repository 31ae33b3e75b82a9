import { runProgram } from "../shared/cli/run.ts";
import { jackin } from "./commands/index.ts";

const words = process.argv.slice(2);
if (words.length === 0 && (await import("./terminal/size.ts")).fitsConsole()) words.push("console");
process.exit(await runProgram(jackin, words));
