import { defineCommand } from "../../../shared/cli/command.ts";
import { connectWhenReady } from "../../client/connect.ts";
import { endpointOf, openHost } from "../../operations/host.ts";
import { claimRelay, readGrants } from "../../ports/grants.ts";
import { relay } from "../../ports/relay.ts";

const RECONNECT_MS = 250;

export default defineCommand({
  description:
    "`jackin load` starts this for an instance with host ports or the SSH agent. It ends with the container.",
  args: { id: { help: "The instance's ID", required: true } },
  examples: ["jackin relay k7p9m2xq"],
  async run({ args: { id } }) {
    const host = openHost();
    const folders = host.store.folders(id);
    using lock = host.store.get(id) && claimRelay(folders);
    while (lock) {
      const instance = host.store.get(id);
      if (!instance || (await host.engine.inspectContainer(instance.container))?.state !== "running") return;
      const link = await connectWhenReady(endpointOf(host, instance), "controller");
      if (link) await relay(link, () => readGrants(folders));
      await Bun.sleep(RECONNECT_MS);
    }
  },
});
