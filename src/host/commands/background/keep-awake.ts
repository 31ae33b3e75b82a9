import { defineCommand } from "../../../shared/cli/command.ts";
import { openHost } from "../../operations/host.ts";
import { keepAwake } from "../../operations/keep-awake.ts";

export default defineCommand({
  description: "`jackin load` starts this on macOS for a workspace with keep_awake.",
  examples: ["jackin keep-awake"],
  run: () => keepAwake(openHost()),
});
