import { once } from "node:events";
import { connect } from "node:net";
import { defineCommand } from "../../shared/cli/command.ts";
import { writeAll } from "../../shared/cli/output.ts";
import { JackinError, usageError } from "../../shared/errors.ts";
import { GATEWAY, HTTP_SOCKET } from "../../shared/gateway/config.ts";
import { readHead } from "../../shared/gateway/head.ts";
import { formatTarget, parseTarget } from "../../shared/gateway/rules.ts";

export default defineCommand({
  description: "For programs that know no HTTP proxy. On a closed network, Git already uses it for SSH.",
  args: { host: { help: "A name or an address", required: true }, port: { help: "A TCP port", required: true } },
  examples: ["ssh -o 'ProxyCommand jackin-capsule connect %h %p' build.example.com"],
  async run({ args }) {
    const target = parseTarget(`[${args.host}]:${args.port}`);
    if (!target)
      throw usageError(`${args.host} ${args.port} is not a host and a port.`, "Write it like example.com 22.");
    const socket = connect({ path: `${GATEWAY.sockets}/${HTTP_SOCKET}`, allowHalfOpen: true });
    await once(socket, "connect").catch((cause: unknown) => {
      throw new JackinError("no-gateway", "This instance has no running gateway.", { fix: "Connect directly.", cause });
    });
    socket.write(`CONNECT ${formatTarget(target)} HTTP/1.1\r\n\r\n`);
    if (!(await readHead(socket)).startsWith("HTTP/1.1 200")) {
      throw new JackinError(
        "refused",
        Buffer.concat(await Array.fromAsync(socket))
          .toString()
          .trim(),
      );
    }
    process.stdin.pipe(socket);
    for await (const chunk of socket) writeAll(1, chunk);
  },
});
