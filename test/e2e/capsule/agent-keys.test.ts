import { expect, test } from "bun:test";
import { AGENTS } from "../../../src/shared/agents/registry.ts";
import { MADE_UP_KEY, READY } from "../../support/agents.ts";
import { startCapsule } from "../../support/capsule.ts";
import { pinnedAgent } from "../../support/pinned-agents.ts";

const SHIFT_ENTER = { kitty: "\x1b[13;2u", modifyOtherKeys: "\x1b[27;2;13~" };

test.each(["claude", "codex", "opencode"])("Shift+Enter adds a line in the real %s", async (name) => {
  const program = `${await pinnedAgent(name)}/${AGENTS[name].distribution(process.arch).program}`;
  const env = {
    ANTHROPIC_AUTH_TOKEN: MADE_UP_KEY,
    ANTHROPIC_API_KEY: name === "opencode" ? MADE_UP_KEY : "",
    IS_SANDBOX: "1",
  };
  await using capsule = await startCapsule(undefined, env);
  const { sandbox } = capsule;
  const settings = {
    ".claude.json": { hasCompletedOnboarding: true, projects: { [sandbox.project]: { hasTrustDialogAccepted: true } } },
    ".claude/settings.json": { skipDangerousModePermissionPrompt: true },
    ".codex/auth.json": { auth_mode: "apikey", OPENAI_API_KEY: MADE_UP_KEY },
  };
  for (const [path, value] of Object.entries(settings)) sandbox.write(`home/${path}`, JSON.stringify(value));
  sandbox.write(
    "home/.codex/config.toml",
    `features.daemon_auto_start = false\nprojects."${sandbox.project}".trust_level = "trusted"\n`,
  );

  // In a network namespace of its own, it has no route out.
  const command = ["unshare", "--map-root-user", "--net", program, ...AGENTS[name].arguments({})];
  const { id } = JSON.parse(await capsule.run("session", "new", "--", ...command));
  const terminal = capsule.attach({ kitty: true }, ["attach", "--focus", String(id)]);
  await terminal.waitFor(READY[name], 90_000);
  for (const [keys, shows] of [
    ["alpha", "alpha"],
    [`${SHIFT_ENTER.kitty}bravo`, "bravo"],
    [`${SHIFT_ENTER.modifyOtherKeys}delta`, "delta"],
  ]) {
    terminal.type(keys);
    await terminal.waitFor(shows);
  }
  const { x, y } = terminal.find("alpha");
  expect([terminal.find("bravo"), terminal.find("delta")]).toEqual([
    { x, y: y + 1 },
    { x, y: y + 2 },
  ]);
});
