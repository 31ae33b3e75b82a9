import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { cacheAgents, mockModelFor } from "../../support/agents.ts";
import { ownEngine } from "../../support/engine.ts";
import { watchEvents } from "../../support/events.ts";
import { json, launchSandbox, loadDetached } from "../../support/instances.ts";
import { KEY } from "../../support/terminal.ts";
import { until } from "../../support/wait.ts";

test("after the engine is killed, resume --all brings back the tabs and each agent's own conversation", async () => {
  await using engine = await ownEngine();
  await using sandbox = await launchSandbox({}, engine);
  await cacheAgents(sandbox, "claude");
  const model = await mockModelFor(sandbox, () => "Noted.", engine);
  const say = (...args: string[]) => sandbox.must(["jackin", ...args]);
  const events = watchEvents(sandbox);
  const words = ["apricot", "walnut"];
  const ids: string[] = [];
  for (const word of words) ids.push((await loadDetached(sandbox, ["--prompt", `Remember ${word}`])).id);
  for (const id of ids) expect(await say("wait", id)).toBe("done");

  const [id] = ids;
  const terminal = sandbox.terminal(["jackin", "hardline", id], { env: { JACKIN_PREFIX: "C-b" } });
  await terminal.waitFor("Noted.");
  terminal.type(`\x02cshell${KEY.enter}\x02%\x02,build${KEY.enter}`);
  await terminal.waitFor("build (2)");
  await say("send", id, "mkdir sub && cd sub && echo before-$((6*7))", "--session", "3");
  const saved = () => readFileSync(`${sandbox.home}/.jackin/v2/instances/${id}/state/layout.json`, "utf8");
  await until(() => saved().includes("before-42"), "the layout to be saved");
  const snapshot = async () =>
    JSON.parse(await say("exec", id, "--", "jackin-capsule", "snapshot"), (key, value) =>
      key === "state" ? undefined : value,
    );
  const before = await snapshot();

  await engine.restart("SIGKILL");
  expect((await sandbox.jackin(["send", id, "Hello"])).stderr).toContain(`jackin resume ${id}`);
  expect((await json(sandbox, ["resume", "--all"])).resumed.map((each) => each.instance_id).sort()).toEqual(
    ids.toSorted(),
  );
  expect(await snapshot()).toEqual(before);
  expect(before.tabs).toMatchObject([{ label: "Claude" }, { label: "build (2)", focused_pane: 3 }]);
  expect(await say("read", id, "--session", "3")).toContain("before-42");
  await say("send", id, "pwd", "--session", "3");
  await say("wait", id, "--session", "3", "--match", "^/.*/sub$");

  for (const [index, each] of ids.entries()) {
    await say("send", each, "Which word was it?");
    expect(await say("wait", each)).toBe("done");
    const { prompt, conversation } = model.requests.at(-1);
    expect(prompt).toContain("Which word was it?");
    expect(words.filter((word) => conversation.includes(`Remember ${word}`))).toEqual([words[index]]);
  }
  expect(model.requests).toHaveLength(4);
  await until(() => events.seen.filter(({ state }) => state === "done").length >= 4, "events to outlast the restart");
});
