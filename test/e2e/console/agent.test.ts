import { expect, test } from "bun:test";
import { cacheAgents, mockModelFor, READY, submit } from "../../support/agents.ts";
import { launchSandbox } from "../../support/instances.ts";
import { KEY } from "../../support/terminal.ts";

const options = ["Red", "Blue"].map((label) => ({ label, description: `Paint it ${label}` }));
const QUESTION = { questions: [{ question: "Which colour?", header: "Colour", options, multiSelect: false }] };

test("Claude Code is launched from the empty console, and its menu is answered there over the exec fallback", async () => {
  await using sandbox = await launchSandbox({ env: { JACKIN_TRANSPORT: "exec" } });
  await cacheAgents(sandbox, "claude");
  const model = await mockModelFor(sandbox, ({ toolResults }) =>
    toolResults.length === 0 ? { tool: "AskUserQuestion", input: QUESTION } : "It is painted.",
  );
  const terminal = sandbox.terminal(["jackin", "console"], { cols: 110, rows: 32 });
  const row = () => terminal.lines()[2];
  await terminal.waitFor("No instances yet");
  terminal.type(KEY.enter);
  await terminal.waitFor(READY.claude, 90_000);
  terminal.type(`${KEY.palette}detach${KEY.enter}`);
  await terminal.waitFor("a answer");

  terminal.type("a");
  await terminal.waitFor((text) => text.includes("Answering") && text.includes(READY.claude));
  await submit(terminal, "paint the shed");
  await terminal.waitFor((text) => row().includes("blocked") && text.includes("2. Blue"));
  terminal.type(KEY.down);
  await terminal.waitFor("❯ 2. Blue");
  terminal.type(KEY.enter);
  await terminal.waitFor((text) => text.includes("It is painted.") && /done.*claude +[\d.]+k?$/.test(row()));
  expect(JSON.stringify(model.requests.flatMap(({ toolResults }) => toolResults))).toContain("Blue");
});
