import type { Sandbox } from "./sandbox.ts";
import { until } from "./wait.ts";

/** A loopback port that was free just now. */
export function freePort(): number {
  using probe = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return probe.port;
}

/** The page at this loopback port, or nothing if no server gives one. */
export function page(port: number, host = "127.0.0.1"): Promise<string | undefined> {
  return fetch(`http://${host}:${port}/`, { keepalive: false }).then(
    (response) => response.text(),
    () => undefined,
  );
}

/** Runs `jackin forward` until the sandbox goes, and resolves once it listens. */
export async function forward(sandbox: Sandbox, id: string, port: number) {
  const hostPort = freePort();
  const command = sandbox.spawn(["jackin", "forward", id, `${port}:${hostPort}`, "--format", "json"]);
  const { value } = await command.stdout.getReader().read();
  if (!value) throw new Error(`jackin forward failed: ${await command.stderr.text()}`);
  return { hostPort, command, printed: JSON.parse(Buffer.from(value).toString()) };
}

/** The pids of an instance's relay. */
export async function relaysOf(sandbox: Sandbox, id: string): Promise<number[]> {
  const { stdout } = await sandbox.run(["pgrep", "--full", `jackin relay ${id}$`]);
  return stdout.split("\n").filter(Boolean).map(Number);
}

export function untilClosed(port: number): Promise<true> {
  return until(async () => (await page(port)) === undefined, `port ${port} to close`);
}
