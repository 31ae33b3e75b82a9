// Writes docs/screenshot.png: the real Claude Code in a real instance, against a scripted model.
// It needs `bun run build` and `bun run engine up`.

import { ROOT } from "../scripts/lib/root.ts";
import { ensureDebianPackages } from "../scripts/tools.ts";
import { cacheAgents, mockModelFor, READY, submit } from "./support/agents.ts";
import { launchSandbox } from "./support/instances.ts";
import { KEY } from "./support/terminal.ts";

const BROKEN = "exports.isExpired = (session, now) => session.expires > now;\n";
const TEST = `const { isExpired } = require("./session.js");
require("node:test")("an old session has expired", () => require("node:assert")(isExpired({ expires: 1 }, 2)));
`;

await ensureDebianPackages(["librsvg2-bin", "fonts-dejavu-core", "fonts-symbola"]);
await using sandbox = await launchSandbox();
await cacheAgents(sandbox, "claude");
sandbox.write("project/session.js", BROKEN);
sandbox.write("project/session.test.js", TEST);
await sandbox.sh("git init -q && git add . && git commit -qm 'Add sessions' && git switch -qc fix-login");
const steps = [
  { tool: "Read", input: { file_path: "/shop/session.js" } },
  { tool: "Edit", input: { file_path: "/shop/session.js", old_string: "> now", new_string: "<= now" } },
];
await mockModelFor(
  sandbox,
  ({ toolResults }) => steps[toolResults.length] ?? "The comparison was the wrong way round.",
);

const terminal = sandbox.terminal(["jackin", "load", ".:/shop"], { cols: 124, rows: 30, kitty: true });
await terminal.waitFor(READY.claude, 120_000);
terminal.type(`${KEY.palette}split pane\r\rshell\r`);
await terminal.waitFor("Mix (2)");
terminal.click({ x: 5, y: 10 });
await submit(terminal, "Fix the failing login test");
await terminal.waitFor((text) => text.includes("wrong way round") && !text.includes("esc to interrupt"));
terminal.click({ x: 100, y: 10 });
terminal.type("node --test; git status --short\r");
await terminal.waitFor("M session.js");
await terminal.png(`${ROOT}/docs/screenshot.png`);
