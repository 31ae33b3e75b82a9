import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { docker } from "../../test/support/engine.ts";
import { type Instance, leftBehind } from "../../test/support/instances.ts";
import type { Sandbox } from "../../test/support/sandbox.ts";
import type { TestTerminal } from "../../test/support/terminal.ts";
import { until } from "../../test/support/wait.ts";

/** A file of a process, or "" if the process has gone. */
function procFile(pid: string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    return "";
  }
}

function pids(): string[] {
  return readdirSync("/proc").filter((name) => /^\d+$/.test(name));
}

export function descriptors(pid: number): number {
  return readdirSync(`/proc/${pid}/fd`).length;
}

export async function daemonPid(sandbox: Sandbox, { container }: Instance): Promise<number> {
  return Number(await docker(["inspect", "--format", "{{.State.Pid}}", container], sandbox.env.DOCKER_HOST));
}

/** The command lines in an instance's container. */
export async function processesIn(sandbox: Sandbox, { container }: Instance): Promise<string[]> {
  return (await docker(["top", container, "-o", "pid,args"], sandbox.env.DOCKER_HOST)).split("\n").slice(1);
}

/** The command lines of the host's processes that name the sandbox's folder, in an argument or a variable. */
function helpersOf({ root }: Sandbox): string[] {
  const ours = pids().filter((pid) => ["cmdline", "environ"].some((name) => procFile(pid, name).includes(`${root}/`)));
  return ours.map((pid) => `process ${procFile(pid, "cmdline").replaceAll("\0", " ")}`);
}

/** Files under jackin's home that bear an instance's ID or were to be renamed. */
function strayFiles({ home }: Sandbox): string[] {
  const all = readdirSync(home, { recursive: true, encoding: "utf8" }).filter((path) => path.startsWith(".jackin/"));
  return all.filter((path) => /\.tmp\b|\/locks\/instances\/|\/\.?(draft|partial)/.test(path));
}

/** Removes every instance as an operator would, and fails if anything at all stays. */
export async function assertNothingLeft(sandbox: Sandbox): Promise<void> {
  await sandbox.must(["jackin", "prune", "instances", "--all"]);
  assert.deepEqual([...(await leftBehind(sandbox)), ...strayFiles(sandbox)], []);
  await until(
    () => helpersOf(sandbox).length === 0,
    () => `the end of ${helpersOf(sandbox).join(", ")}`,
  );
}

/** The client ends, with no internal error, and leaves the terminal as a shell needs it. */
export async function assertRestored(terminal: TestTerminal, status?: number, told = /^/): Promise<void> {
  await terminal.waitFor(function theClientsEnd() {
    return terminal.child.exitCode !== null || terminal.child.signalCode !== null;
  }, 60_000);
  const exit = await terminal.exited;
  const text = terminal.text().trim();
  if (status !== undefined) assert.equal(exit, status, text);
  assert.match(text, told);
  assertPlain(text);
  assert.deepEqual(terminal.leftovers(), []);
  assert.ok(terminal.isCooked(), "The terminal is still raw.");
}

/** A fault is told in words, not as a bug of jackin's. */
export function assertPlain(text: string): void {
  assert.doesNotMatch(text, /internal error|unexpected|\$bunfs/i);
}
