import { runProgram } from "../shared/cli/run.ts";
import { jackin } from "./commands/index.ts";

process.exit(await runProgram(jackin, process.argv.slice(2)));
