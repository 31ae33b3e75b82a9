import { existsSync, readdirSync } from "node:fs";
import { greet } from "../../src/shared/protocol/messages/hello.ts";
import { SendText } from "../../src/shared/protocol/messages/sessions.ts";
import { connectLink } from "../../src/shared/protocol/socket.ts";
import { docker, engineSandbox, type PrivateEngine, resourcesOf } from "./engine.ts";
import type { CommandOptions, Sandbox, SandboxOptions } from "./sandbox.ts";
import type { TestTerminal } from "./terminal.ts";

export interface Instance {
  id: string;
  container: string;
}

/** An engine sandbox whose first interactive `load` asks nothing. */
export function launchSandbox(options: SandboxOptions = {}, engine?: PrivateEngine): Promise<Sandbox> {
  return engineSandbox(
    { ...options, env: { JACKIN_HOST_ATTACH: "0", JACKIN_OFFER_LOGIN: "0", ...options.env } },
    engine,
  );
}

/** The JSON of a `jackin` command that must succeed. */
export async function json(sandbox: Sandbox, args: string[], options?: CommandOptions) {
  return JSON.parse(await sandbox.must(["jackin", ...args, "--format", "json"], options));
}

export async function loadDetached(sandbox: Sandbox, args = ["--shell"], options?: CommandOptions): Promise<Instance> {
  const { instance_id: id, container } = await json(sandbox, ["load", "--detach", ...args], options);
  return { id, container };
}

/** The trimmed output of a script that must succeed in the instance, as the agent's user. */
export function inside(sandbox: Sandbox, { id }: Instance, script: string): Promise<string> {
  return sandbox.must(["jackin", "hardline", "--shell", id], { stdin: `set -e\n${script}\n` });
}

/** Waits until the shell on the screen has run a command, and gives the text that it printed. */
export async function shellAnswers(terminal: TestTerminal, id = ""): Promise<string> {
  await terminal.waitFor((text) => /\b[0-9a-z]{8}\b/.test(text.split("\n").at(-1) ?? "") && text.includes(id));
  const word = crypto.randomUUID().slice(0, 8);
  terminal.type(`echo ${word}-$((6*7))\r`);
  await terminal.waitFor(`${word}-42`);
  return `${word}-42`;
}

/** Ends a shell instance as `exit` does, with nobody attached. It needs the socket transport. */
export async function endWhileDetached(sandbox: Sandbox, { id, container }: Instance): Promise<void> {
  const link = await connectLink(`${sandbox.home}/.jackin/v2/run/${id}/jackin.sock`);
  await greet(link, "controller");
  await link.call(SendText, { text: "exit 0", paste: false, enter: true });
  await docker(["wait", container], sandbox.env.DOCKER_HOST);
}

/** Every engine resource, open manifest, instance folder and socket folder. */
export async function leftBehind(sandbox: Sandbox): Promise<string[]> {
  const folders = ["manifests/open", "instances", "run"].map((name) => `${sandbox.home}/.jackin/v2/${name}`);
  const files = folders.filter(existsSync).flatMap((folder) => readdirSync(folder).map((name) => `${folder}/${name}`));
  return [...Object.values(await resourcesOf(sandbox)).flat(), ...files];
}
