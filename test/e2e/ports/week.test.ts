import { expect, test } from "bun:test";
import { cacheAgents, mockModelFor, READY, submit } from "../../support/agents.ts";
import { startForge, startPostgres, startSshAgent } from "../../support/host-servers.ts";
import { launchSandbox, leftBehind } from "../../support/instances.ts";
import { forward, page } from "../../support/ports.ts";
import { ToolServer } from "../../support/project-tools.ts";
import { until } from "../../support/wait.ts";

const START_MS = 90_000;
const FILES = {
  ".gitignore": "node_modules\n",
  "db.js": `export const sql = (await import("postgres")).default("postgres://postgres@localhost:5432/postgres");`,
  "orders.test.js": `import { equal } from "node:assert";
    import { test } from "node:test";
    import { sql } from "./db.js";
    test("stores an order", async () => {
      await sql\`create table orders as select 'tea' as item\`;
      equal((await sql\`select * from orders\`).length, 1);
      await sql.end();
    });`,
  "server.js": `import { createServer } from "node:http";
    import { sql } from "./db.js";
    createServer(async (_, response) => response.end((await sql\`select item from orders\`)[0].item))
      .listen(5173, "localhost");`,
};
/** What Claude Code is told, and what the model has it run for that. */
const TASKS = {
  "Install and test": "pnpm install && pnpm test",
  "Start the dev server": "setsid pnpm dev > /dev/null 2>&1 &",
  "Commit and push": "git add -A && git commit -qm 'Store orders' && git push origin main",
};

test("a pnpm project goes through install, Postgres, a dev server, a signed push, exit and --continue", async () => {
  await using sandbox = await launchSandbox();
  const registry = new ToolServer(sandbox);
  const [packageManager, postgres, forge] = await Promise.all([
    registry.mirror(),
    startPostgres(sandbox),
    startSshAgent(sandbox).then((key) => startForge(sandbox, key)),
    registry.mirror("postgres", "3.4.5"),
    cacheAgents(sandbox, "claude"),
  ]);
  sandbox.write("home/.config/jackin/config.toml", registry.env);
  const scripts = { test: "node --test", dev: "node server.js" };
  const manifest = { type: "module", packageManager, scripts, dependencies: { postgres: "3.4.5" } };
  sandbox.write("project/package.json", JSON.stringify(manifest));
  for (const [name, text] of Object.entries(FILES)) sandbox.write(`project/${name}`, text);
  await sandbox.sh(`git init -q; git remote add origin ${forge.url}`);
  const model = await mockModelFor(sandbox, ({ prompt, toolResults }) => {
    const task = Object.keys(TASKS).find((each) => prompt.includes(each));
    if (!task) return "You ordered tea.";
    return toolResults.length === 0 ? { shell: TASKS[task] } : `${task}: finished.`;
  });

  const ports = ["--host-port", `5432:${postgres.port}`, "--host-port", String(forge.port)];
  const monday = sandbox.terminal(["jackin", "load", "--ssh-agent", ...ports], { kitty: true });
  await monday.waitFor(READY.claude, START_MS);
  expect(monday.output).toContain("A push to origin (forge) will work, with your SSH agent.");
  const ask = async (task: string): Promise<string> => {
    await submit(monday, task);
    await monday.waitFor(`${task}: finished.`, START_MS);
    return model.requests.findLast(({ toolResults }) => toolResults.length > 0).toolResults.join();
  };

  expect(await ask("Install and test")).toMatch(/pass 1\b/);
  expect(await postgres.query("select item from orders")).toBe("tea");

  await ask("Start the dev server");
  const { hostPort } = await forward(sandbox, "agent-smith", 5173);
  expect(await until(() => page(hostPort), "the dev server")).toBe("tea");

  expect(await ask("Commit and push")).toContain("main -> main");
  expect(await forge.log()).toBe("G Store orders");

  await submit(monday, "/exit");
  expect(await monday.exited).toBe(0);
  expect(await leftBehind(sandbox)).toEqual([]);

  const tuesday = sandbox.terminal(["jackin", "load", "--continue"], { kitty: true });
  await tuesday.waitFor((text) => text.includes("Commit and push: finished.") && text.includes(READY.claude), START_MS);
  await submit(tuesday, "What did I order?");
  await tuesday.waitFor("You ordered tea.");
  expect(model.requests.findLast(({ prompt }) => prompt.includes("I order")).conversation).toContain(
    "Install and test",
  );
}, 240_000);
