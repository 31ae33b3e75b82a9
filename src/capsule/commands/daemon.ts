import { defineCommand } from "../../shared/cli/command.ts";
import { adoptInit } from "../init/adopt.ts";

export default defineCommand({
  description:
    "Outside a container it listens at $JACKIN_RUN_DIR/jackin.sock and works in the current folder.\n" +
    "CMD is the first tab and starts at once; without it, a shell starts at the first attach.",
  rest: "CMD",
  examples: ["JACKIN_RUN_DIR=/tmp/demo jackin-capsule daemon -- bash"],
  async run({ rest }) {
    // PID 1 starts over once it has dropped its privileges, so the rest is loaded only afterwards.
    const operatorFd = adoptInit();
    return (await import("../daemon/run.ts")).runDaemon(rest, operatorFd);
  },
});
