import { runProgram } from "../shared/cli/run.ts";
import { capsule } from "./commands/index.ts";

process.exit(await runProgram(capsule, process.argv.slice(2)));
