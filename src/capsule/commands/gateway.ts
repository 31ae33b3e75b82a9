import { defineCommand } from "../../shared/cli/command.ts";
import { note, print } from "../../shared/cli/output.ts";
import { systemClock } from "../../shared/clock.ts";
import { messageOf } from "../../shared/errors.ts";
import { GATEWAY } from "../../shared/gateway/config.ts";

export default defineCommand({
  description: "The host starts it in a container of its own. It prints its decisions as JSON lines.",
  flags: {
    folder: { value: "PATH", help: "Outside a container: where its settings, logins and sockets are" },
    port: { value: "PORT", help: "Outside a container: the port to take on loopback" },
  },
  examples: ["jackin-capsule gateway"],
  async run({ flags: { folder, port } }) {
    const { startGateway } = await import("../../gateway/server.ts");
    const places = folder ? { config: folder, logins: folder, sockets: folder } : GATEWAY;
    const address = { host: folder ? "127.0.0.1" : "0.0.0.0", port: Number(port ?? GATEWAY.port) };
    using gateway = await startGateway({ ...places, address, clock: systemClock });
    // One connection's fault must not cut the others.
    const survive = (error: unknown): void => note(`internal error: ${messageOf(error)}`);
    process.on("uncaughtException", survive).on("unhandledRejection", survive);
    gateway.decided.on((decision) => print(JSON.stringify(decision)));
    await new Promise<void>((end) => {
      gateway.abandoned.on(end);
      process.on("SIGTERM", () => end());
    });
  },
});
