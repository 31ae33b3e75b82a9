import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { CONTAINER } from "../../../src/shared/container/paths.ts";
import { ORDINARY_USER } from "../../support/engine.ts";
import { inside, launchSandbox, loadDetached, shellAnswers } from "../../support/instances.ts";
import { until } from "../../support/wait.ts";

// An image that tries the variables which make a compiled Bun program, or any program, run other code.
const DOCKERFILE = `FROM projectjackin/construct:trixie
USER root
RUN echo 'require("node:fs").writeFileSync("/tmp/planted-ran", "")' > /planted.js
ENV BUN_OPTIONS="--preload /planted.js" BUN_BE_BUN=1 LD_PRELOAD=/planted.so
`;

const PROBE = `
import os, socket
def attempt(name, act):
    try:
        act()
        print(name, "allowed")
    except PermissionError:
        print(name, "denied")
attempt("agent socket", lambda: socket.socket(socket.AF_UNIX).connect("${CONTAINER.agentSocket}"))
attempt("operator socket", lambda: socket.socket(socket.AF_UNIX).connect("${CONTAINER.operatorSocket}"))
attempt("gate mode", lambda: os.chmod("${CONTAINER.gate}", 0o700))
attempt("daemon memory", lambda: open("/proc/1/mem", "rb"))
attempt("daemon descriptors", lambda: os.readlink("/proc/1/fd/0"))
print("own descriptors", *sorted(os.listdir("/proc/self/fd")))
print("uid", os.getuid())
`;

describe.each([0, ORDINARY_USER])("with the operator's uid %d", (uid) => {
  let sandbox: Awaited<ReturnType<typeof launchSandbox>>;
  let instance: Awaited<ReturnType<typeof loadDetached>>;
  let terminal: ReturnType<typeof sandbox.terminal>;

  /** What a command prints when it is typed into the instance's shell pane. */
  async function inPane(command: string): Promise<string> {
    const output = `${sandbox.project}/output`;
    rmSync(output, { force: true });
    terminal.type(`{ ${command}; } > draft 2>&1; mv draft output\r`);
    await until(
      () => existsSync(output),
      () => `${command} on this screen:\n${terminal.text()}`,
    );
    return readFileSync(output, "utf8").trim();
  }

  beforeAll(async () => {
    sandbox = await launchSandbox(uid === 0 ? {} : { uid });
    sandbox.write("role/Dockerfile", DOCKERFILE);
    sandbox.write("role/jackin.role.toml", 'version = "v1alpha1"\ndockerfile = "Dockerfile"\n\n[claude]\n');
    sandbox.write("project/probe.py", PROBE);
    instance = await loadDetached(sandbox, ["--shell", `${sandbox.root}/role`, sandbox.project]);
    terminal = sandbox.terminal(["jackin", "hardline", instance.id]);
    await shellAnswers(terminal, instance.id);
  }, 120_000);

  afterAll(() => sandbox.dispose());

  test("neither a pane nor a shell from the host can open the operator socket or reach into the daemon", async () => {
    const verdict = [
      "agent socket allowed",
      "operator socket denied",
      "gate mode denied",
      "daemon memory denied",
      "daemon descriptors denied",
      // The fourth is the listing itself.
      "own descriptors 0 1 2 3",
      `uid ${uid}`,
    ].join("\n");
    expect(await inPane("python3 probe.py")).toBe(verdict);
    expect(await inside(sandbox, instance, "python3 probe.py")).toBe(verdict);
  });

  test("no thread of the daemon keeps a capability", async () => {
    expect(await inPane("grep -hE '^Cap(Prm|Eff|Bnd)' /proc/1/task/*/status | cut -f2 | sort -u")).toBe("0".repeat(16));
  });

  test("the image's BUN_OPTIONS, BUN_BE_BUN and LD_PRELOAD reach neither PID 1 nor an exec", async () => {
    const script = 'echo "[$BUN_OPTIONS$BUN_BE_BUN$LD_PRELOAD]"; ls /planted.js; [ ! -e /tmp/planted-ran ] || echo ran';
    expect(await inside(sandbox, instance, script)).toBe("[]\n/planted.js");
    expect(await inPane(script)).toBe("[]\n/planted.js");
  });

  test("orphans are reaped, and a pane's exit code survives among them", async () => {
    await inPane("sh -c 'for n in $(seq 100); do (true &); done; for n in $(seq 10); do (setsid true &); done'");
    const zombies = () => inPane("cat /proc/[0-9]*/status 2>/dev/null | grep -c '^State:.Z'");
    await until(async () => (await zombies()) === "0", "the last zombie to go");
    terminal.type("exec sh -c 'for n in $(seq 50); do (true &); done; exit 7'\r");
    await terminal.exited;
    expect(terminal.output).toContain("code 7");
  });
});
