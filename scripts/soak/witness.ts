import assert from "node:assert/strict";
import type { PrivateEngine } from "../../test/support/engine.ts";
import { type Instance, inside, launchSandbox, loadDetached, shellAnswers } from "../../test/support/instances.ts";
import type { Sandbox } from "../../test/support/sandbox.ts";
import type { TestTerminal } from "../../test/support/terminal.ts";

const ISOLATED = ["--shell", "--isolate"];
/** Uncommitted work in the private clone, and a conversation. */
const FILES = "work /jackin/history/talk";

/** A repository, and a key so that instances get a gateway. */
export async function projectSandbox(config = "", engine?: PrivateEngine): Promise<Sandbox> {
  const sandbox = await launchSandbox({ env: { ANTHROPIC_API_KEY: "sk-made-up-for-the-soak-0123456789" } }, engine);
  await sandbox.sh("git init -q; echo b > b; git add b; git commit -qm First");
  sandbox.write("home/.config/jackin/config.toml", `dirty_exit_policy = "keep"\n${config}`);
  return sandbox;
}

/** An isolated instance whose work exists nowhere else, and must outlive every fault. */
export class Witness {
  #entries = 0;

  private constructor(
    private readonly sandbox: Sandbox,
    readonly instance: Instance,
  ) {}

  static async start(sandbox: Sandbox): Promise<Witness> {
    const witness = new Witness(sandbox, await loadDetached(sandbox, ISOLATED));
    await witness.work();
    return witness;
  }

  /** Adds a line to each file and a commit, and checks that all earlier ones are there. */
  async work(): Promise<void> {
    const entry = ++this.#entries;
    const script = `echo ${entry} | tee -a ${FILES} >/dev/null; git commit -q --allow-empty -m ${entry}
      cat ${FILES}; git log --reverse --format=%s | tail -n +2`;
    const all = Array.from({ length: entry }, (_, index) => index + 1).join("\n");
    assert.equal(await inside(this.sandbox, this.instance, script), [all, all, all].join("\n"));
  }

  async attach(transport: string): Promise<TestTerminal> {
    const options = { cols: 200, env: { JACKIN_TRANSPORT: transport } };
    const terminal = this.sandbox.terminal(["jackin", "hardline", this.instance.id], options);
    await shellAnswers(terminal, this.instance.id);
    return terminal;
  }

  async recover(): Promise<void> {
    assert.deepEqual(await loadDetached(this.sandbox, ISOLATED), this.instance);
    await this.work();
  }
}
