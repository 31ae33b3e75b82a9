import { defineCommand } from "../../../shared/cli/command.ts";
import { openHost } from "../../operations/host.ts";
import { serveGateway } from "../../proxies/relay.ts";

export default defineCommand({
  description: "`jackin load` starts this on Linux, where the proxy listens on the loopback.",
  args: {
    id: { required: true, help: "The instance" },
    port: { required: true, help: "The proxy's port" },
  },
  examples: ["jackin proxy-relay k7p9m2xq 3128"],
  async run({ args }) {
    await serveGateway(openHost(), args.id, Number(args.port));
    process.exit(0);
  },
});
