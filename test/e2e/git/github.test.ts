import { expect, test } from "bun:test";
import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { condaProgram } from "../../../scripts/tools.ts";
import { startCapsule } from "../../support/capsule.ts";
import { json, launchSandbox, loadDetached } from "../../support/instances.ts";
import { MockGitHub } from "../../support/mock-github.ts";
import { Sandbox } from "../../support/sandbox.ts";
import { KEY } from "../../support/terminal.ts";
import { until } from "../../support/wait.ts";

const TOKEN = "made-up-github-token";
const repository = (flags = "") =>
  `git init -q ${flags} && git commit -q --allow-empty -m x && git remote add origin https://github.com/acme/shop.git`;
const bar = (terminal) => terminal.lines().at(-1);

test("checklist 13: with the image's gh and reftable refs, the bar, title and dialog follow a branch, and open its PR and CI", async () => {
  await using sandbox = await launchSandbox({ env: { JACKIN_HOST_ATTACH: "1", DISPLAY: ":0" } });
  const github = new MockGitHub(TOKEN);
  await using _api = Bun.serve({ unix: `${sandbox.project}/api.sock`, fetch: github.fetch });
  const opened = `${sandbox.root}/opened`;
  sandbox.write("bin/xdg-open", `#!/bin/sh\necho "$1" >> ${opened}\n`, 0o755);
  sandbox.write("project/gh/config.yml", `version: "1"\nhttp_unix_socket: ${sandbox.project}/api.sock\n`);
  sandbox.write("project/gh/hosts.yml", `github.com:\n  user: dana\n  oauth_token: ${TOKEN}\n`);
  sandbox.write("home/.config/jackin/config.toml", `[env]\nGH_CONFIG_DIR = "${sandbox.project}/gh"\n`);
  const { id } = await loadDetached(sandbox);
  const terminal = sandbox.terminal(["jackin", "hardline", id], { cols: 120 });
  await terminal.waitFor(id);

  terminal.type(`${repository("--ref-format=reftable -b main")} && git switch -qc fix\r`);
  await terminal.waitFor(() => bar(terminal).includes("Branch · fix") && github.lookups.length > 0);
  expect(terminal.title).toBe("project · fix");

  github.pulls.set("fix", "Fix \x1b]0;x\x07login");
  terminal.click(terminal.find("Branch · fix"));
  await terminal.waitFor("failing (1 fail, 1 pass, 0 pending)");
  expect(terminal.title).toBe("project · PR #12 · Fix ^[]0;x^Glogin");
  const links = () => (existsSync(opened) ? readFileSync(opened, "utf8").trim().split("\n") : []);
  terminal.type("o");
  await until(() => links().length === 1, "the pull request to open");
  terminal.click(terminal.find("Open CI"));
  await until(() => links().length === 2, "the check to open");
  expect(links()).toEqual(["https://github.com/acme/shop/pull/12", "https://ci.example.test/unit"]);

  const [status] = (await json(sandbox, ["status", sandbox.project, id])).instances;
  expect(status).toMatchObject({
    branch: "fix",
    pull_request: { number: 12, ci_status: "failing", ci_failing_check: "unit" },
  });
  terminal.type("q");
  await terminal.waitFor((text) => !text.includes("GitHub context"));
  terminal.type("git switch -q main\r");
  await terminal.waitFor(() => bar(terminal).trim() === id && terminal.title === "project");
});

test("the newest gh works too, and one that is slow, limited, signed out or missing is explained", async () => {
  const gh = await condaProgram("gh");
  // A PATH without this machine's own gh.
  await using tools = new Sandbox();
  for (const name of ["bash", "git"]) symlinkSync(Bun.which(name), `${tools.bin}/${name}`);
  await using capsule = await startCapsule(undefined, {
    PATH: tools.bin,
    GH_TOKEN: TOKEN,
    GH_TELEMETRY: "0",
    DO_NOT_TRACK: "1",
  });
  const { sandbox } = capsule;
  const github = new MockGitHub(TOKEN);
  const api = Bun.serve({ unix: `${sandbox.root}/api.sock`, fetch: github.fetch });
  sandbox.defer(() => void api.stop(true));
  github.pulls.set("fix", "Fix login");
  sandbox.write("home/.config/gh/config.yml", `version: "1"\nhttp_unix_socket: ${sandbox.root}/api.sock\n`);
  symlinkSync(gh, `${tools.bin}/gh`);
  const held = Promise.withResolvers<Response>();
  github.failure = () => held.promise;
  await sandbox.sh(`${repository()} && git switch -qc fix`);
  const terminal = capsule.attach();
  await terminal.waitFor("Resolving PR · fix");
  terminal.type("echo $((6*7))\r");
  await terminal.waitFor(/^42$/m);

  const dialog = async (wanted) => {
    terminal.type(`${KEY.palette}github\r`);
    await terminal.waitFor(wanted);
    terminal.type("q");
    await terminal.waitFor((text) => !text.includes("GitHub context"));
  };
  github.failure = () =>
    Response.json({ errors: [{ type: "RATE_LIMITED", message: "API rate limit exceeded for user ID 1." }] });
  held.resolve(github.failure());
  await dialog("rate limit is used up");
  github.failure = undefined;
  await dialog("failing (1 fail, 1 pass, 0 pending)");
  github.failure = () => Response.json({ message: "Bad credentials" }, { status: 401 });
  await dialog("gh is not signed in");
  rmSync(`${tools.bin}/gh`);
  await dialog("gh is not installed");
  expect(bar(terminal)).toContain("PR #12 · Fix login");
});
