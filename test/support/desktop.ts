import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import type { Sandbox } from "./sandbox.ts";
import { until } from "./wait.ts";

/** A valid PNG of noise, about `bytes` long. */
export function png(bytes = 3000): Buffer {
  const side = Math.ceil(Math.sqrt(bytes / 3));
  const pixels = randomBytes(side * (side * 3 + 1));
  for (let row = 0; row < side; row++) pixels[row * (side * 3 + 1)] = 0;
  const u32 = (value: number) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (name: string, data: Buffer) => {
    const body = Buffer.concat([Buffer.from(name), data]);
    return Buffer.concat([u32(data.length), body, u32(Bun.hash.crc32(body))]);
  };
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", Buffer.concat([u32(side), u32(side), Buffer.from([8, 2, 0, 0, 0])])),
    chunk("IDAT", deflateSync(pixels, { level: 0 })),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

/** Puts a program on the sandbox's PATH that notes each call and then runs `script`. Gives the calls so far. */
export function recorded(sandbox: Sandbox, name: string, script = ""): () => string[] {
  const log = `${sandbox.root}/${name}.calls`;
  sandbox.write(`bin/${name}`, `#!/bin/sh\nprintf '%s\\n' "$*" >> ${log}\n${script}\n`, 0o755);
  return () => (existsSync(log) ? readFileSync(log, "utf8").trimEnd().split("\n") : []);
}

export interface TestDesktop {
  env: Record<string, string>;
  /** As a program on that desktop would. Resolves once it can be pasted. */
  copy(content: string | Buffer, type?: string): Promise<void>;
  pasteText(): Promise<string>;
}

function stopLater(sandbox: Sandbox, server: Bun.Subprocess): void {
  sandbox.defer(() => {
    server.kill("SIGTERM");
    return server.exited;
  });
}

function desktop(
  sandbox: Sandbox,
  env: TestDesktop["env"],
  copy: string[],
  paste: string[],
  text: string,
): TestDesktop {
  const options = { env: { ...sandbox.env, ...env }, stderr: "ignore" } as const;
  const read = async (type: string) => Buffer.from(await Bun.spawn([...paste, type], options).stdout.bytes());
  return {
    env,
    async copy(content, type = typeof content === "string" ? text : "image/png") {
      // The tool stays behind to serve it, until the next copy or the server's end.
      await Bun.spawn([...copy, type], { ...options, stdin: new Blob([content]), stdout: "ignore" }).exited;
      await until(async () => (await read(type)).equals(Buffer.from(content)), "the copy");
    },
    pasteText: async () => (await read(text)).toString(),
  };
}

export async function startX11(sandbox: Sandbox): Promise<TestDesktop> {
  const server = sandbox.spawn("Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 64x64x8 -extension GLX".split(" "));
  stopLater(sandbox, server);
  const { value } = await server.stdout.getReader().read();
  if (!value) throw new Error(`Xvfb did not start: ${await server.stderr.text()}`);
  const xclip = (way: string) => ["xclip", "-selection", "clipboard", way, "-target"];
  return desktop(
    sandbox,
    { DISPLAY: `:${Buffer.from(value).toString().trim()}` },
    xclip("-in"),
    xclip("-out"),
    "UTF8_STRING",
  );
}

export async function startWayland(sandbox: Sandbox): Promise<TestDesktop> {
  const folder = `${sandbox.root}/wayland`;
  mkdirSync(folder);
  chmodSync(folder, 0o777);
  const env = { XDG_RUNTIME_DIR: folder, WAYLAND_DISPLAY: "wayland-1" };
  // Sway refuses to run as root.
  const asUser = process.getuid?.() === 0 ? ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] : [];
  const server = sandbox.spawn(
    [...asUser, "sway", "--config", sandbox.write("sway.conf", "xwayland disable\nswaybg_command -\n")],
    {
      env: { XDG_RUNTIME_DIR: folder, WLR_BACKENDS: "headless", WLR_RENDERER: "pixman", WLR_LIBINPUT_NO_DEVICES: "1" },
    },
  );
  stopLater(sandbox, server);
  await until(() => existsSync(`${folder}/wayland-1`) || server.exitCode !== null, "sway's socket");
  if (server.exitCode !== null) throw new Error(`sway did not start: ${await server.stderr.text()}`);
  return desktop(
    sandbox,
    env,
    ["wl-copy", "--type"],
    ["wl-paste", "--no-newline", "--type"],
    "text/plain;charset=utf-8",
  );
}
