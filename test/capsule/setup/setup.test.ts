import { afterEach, beforeEach, describe, expect, test } from "bun:test";
import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { prepareAgent, signInArguments } from "../../../src/capsule/setup/agent.ts";
import { setUpContainer } from "../../../src/capsule/setup/container.ts";
import { homeFiles, keepIn } from "../../../src/capsule/setup/homes.ts";
import type { Places } from "../../../src/capsule/setup/plan.ts";
import { AGENTS } from "../../../src/shared/agents/registry.ts";
import { Sandbox } from "../../support/sandbox.ts";

const ENTRYPOINT = `${import.meta.dir}/../../../container/entrypoint.sh`;

let sandbox: Sandbox;
let places: Places;
let problems: string[];

beforeEach(() => {
  sandbox = new Sandbox();
  const at = (name) => [name, `${sandbox.root}/${name}`];
  places = Object.fromEntries(["home", "state", "config", "history", "hooks"].map(at));
  mkdirSync(places.history);
  problems = [];
  Object.assign(sandbox.env, {
    JACKIN_HOOKS_DIR: `${places.state}/hooks`,
    JACKIN_LAUNCHERS_DIR: sandbox.bin,
    GIT_CONFIG_SYSTEM: `${places.state}/git-system-config`,
  });
});
afterEach(() => sandbox.dispose());

const read = (path) => readFileSync(`${sandbox.root}/${path}`, "utf8");
const setUp = () => setUpContainer(places, sandbox.env, (problem) => problems.push(problem));
const prepare = (agent, env = {}) =>
  prepareAgent(agent, places, { env, cwd: "/srv/shop" }, (text) => problems.push(text));
const hand = (agent, credential) =>
  sandbox.write(`config/credentials/${agent}.json`, JSON.stringify({ version: 1, env: {}, unset: [], ...credential }));

test("a sign-in done inside is not sent to the gateway of the login that it replaced", async () => {
  const signedIn = (token) => ({
    auth_mode: "chatgpt",
    tokens: { id_token: token, access_token: token, account_id: "account-1" },
  });
  const auth = () => JSON.parse(read("home/.codex/auth.json"));
  hand("codex", { env: { CHATGPT_BASE_URL: "http://gateway/chatgpt.com" }, login: signedIn("lent-token") });
  await prepare("codex");
  expect([auth().tokens.account_id, read("home/.codex/config.toml").includes("gateway")]).toEqual([null, true]);
  sandbox.write("home/.codex/auth.json", JSON.stringify(signedIn("own-token")));
  expect((await prepare("codex")).set).toEqual({});
  expect([auth(), read("home/.codex/config.toml").includes("gateway")]).toEqual([signedIn("own-token"), false]);
});

describe("homes", () => {
  test("the image seeds them once, and conversations go to the project", () => {
    sandbox.write("home/.claude/CLAUDE.md", "from the image");
    setUp();
    sandbox.write("home/.claude/CLAUDE.md", "edited");
    sandbox.write("home/.claude/projects/p/1.jsonl", "hello");
    setUp();
    rmSync(places.home, { recursive: true });
    sandbox.write("home/.claude/CLAUDE.md", "from the image");
    setUp();
    expect([read("home/.claude/CLAUDE.md"), read("history/.claude/projects/p/1.jsonl")]).toEqual(["edited", "hello"]);
    expect(problems).toEqual([]);
  });

  test.each(["", "/.claude", "/.claude/skills"])("a mount at ~%s is never moved", (mount) => {
    sandbox.write("home/.claude/skills/mine.md", "the host's");
    const { home, state: store } = places;
    keepIn({ home, entry: ".claude/", store, mounts: [home + mount], duplicate: "drop" });
    expect([lstatSync(`${home}/.claude`).isDirectory(), existsSync(store)]).toEqual([true, false]);
  });
});

describe("settings", () => {
  test("are merged, through the link to the durable file", async () => {
    const projects = { "/srv/shop": { hasTrustDialogAccepted: false, mine: 1 } };
    sandbox.write("home/.claude.json", JSON.stringify({ projects, customApiKeyResponses: { approved: ["old"] } }));
    setUp();
    hand("claude", { env: { ANTHROPIC_API_KEY: "sk-01234567890123456789" } });
    await Promise.all([prepare("claude"), prepare("claude")]);
    expect(JSON.parse(read("state/home/.claude.json"))).toMatchObject({
      projects: { "/srv/shop": { hasTrustDialogAccepted: true, mine: 1 } },
      customApiKeyResponses: { approved: ["old", "01234567890123456789"] },
    });
  });

  test("keep a TOML file's comments and choices", async () => {
    const own =
      '# mine\r\ncheck_for_update_on_startup = true\r\n[features]\r\ngoals = true # on\r\n[projects."/a"]\r\ntrust_level = "untrusted"\r\n';
    sandbox.write("home/.codex/config.toml", `\ufeff${own}`);
    await prepare("codex");
    const text = read("home/.codex/config.toml");
    expect(text).toMatch(/# mine[\s\S]*# on/);
    expect(Bun.TOML.parse(text)).toMatchObject({
      check_for_update_on_startup: true,
      features: { goals: true, daemon_auto_start: false },
      projects: { "/a": { trust_level: "untrusted" }, "/srv/shop": { trust_level: "trusted" } },
    });
  });

  test("withdraw a base URL with its key", async () => {
    const baseUrl = () => Bun.TOML.parse(read("home/.codex/config.toml")).openai_base_url;
    await prepare("codex");
    await prepare("codex", { OPENAI_API_KEY: "made-up", OPENAI_BASE_URL: "https://llm.example.test" });
    expect(baseUrl()).toBe("https://llm.example.test");
    await prepare("codex");
    expect([baseUrl(), JSON.parse(read("home/.codex/auth.json"))]).toEqual([undefined, {}]);
  });

  test("leave a file that does not parse, and say so", async () => {
    sandbox.write("home/.claude/settings.json", "{ oops");
    await prepare("claude");
    expect([read("home/.claude/settings.json"), problems]).toEqual([
      "{ oops",
      [expect.stringContaining("settings.json")],
    ]);
  });
});

test("a lent login is renewed and withdrawn, but never replaces one made inside", async () => {
  const file = "home/.claude/.credentials.json";
  const lend = async (token?: string) => {
    hand("claude", { login: token && { claudeAiOauth: { accessToken: token } } });
    await prepare("claude");
    return JSON.parse(read(file)).claudeAiOauth?.accessToken;
  };
  expect([await lend("first"), await lend("second"), await lend()]).toEqual(["first", "second", undefined]);
  expect(signInArguments("claude", places, {})).toEqual(["/login"]);
  await lend("third");
  sandbox.write(file, '{"claudeAiOauth":{"accessToken":"own","refreshToken":"own"}}');
  expect([await lend("fourth"), await lend()]).toEqual(["own", "own"]);
  expect(signInArguments("claude", places, {})).toEqual([]);
});

test("Claude resumes its instance's own conversation, else the project's, else none", () => {
  const last = () => AGENTS.claude.lastConversation(homeFiles(places.home), "/srv/my shop");
  sandbox.write("home/.claude/projects/-srv-other/elsewhere.jsonl", "");
  expect(last()).toBeUndefined();
  for (const id of ["ended", "killed", "neighbour"])
    sandbox.write(`home/.claude/projects/-srv-my-shop/${id}.jsonl`, "");
  expect(last()).toBe("last");
  sandbox.write("home/.claude/sessions/8.json", '{"sessionId":"never-prompted"}');
  expect(last()).toBeUndefined();
  sandbox.write("home/.claude.json", '{"projects":{"/srv/my shop":{"lastSessionId":"ended"}}}');
  expect(last()).toEqual({ id: "ended" });
  sandbox.write("home/.claude/sessions/9.json", '{"sessionId":"killed"}');
  expect(last()).toEqual({ id: "killed" });
});

describe("hooks", () => {
  const start = () => sandbox.run([ENTRYPOINT, "agent", "a b", "$c"]);
  const hook = (name, script) => sandbox.write(`hooks/${name}.sh`, `\ufeff#!/bin/bash\r\n${script}\r\n`);
  beforeEach(() => sandbox.write("bin/agent", '#!/bin/sh\necho "$PWD|$FROM_HOOK|$1|$2"\n', 0o755));

  test("run in order, with a BOM and CRLF, and setup_once only once", async () => {
    hook("setup-once", "echo once");
    hook("source", "set -eu\r\nlist=(yes)\r\nexport FROM_HOOK=${list[0]}\r\nset -- gone\r\ncd /");
    hook("preflight", 'echo "$FROM_HOOK in $PWD"');
    setUp();
    const always = `yes in ${places.home}\n${sandbox.project}|yes|a b|$c\n`;
    expect([(await start()).stdout, (await start()).stdout]).toEqual([`once\n${always}`, always]);
  });

  test.each([
    ["setup-once", "exit 7", 7, "setup_once hook"],
    ["source", "return 7", 7, "source hook"],
    ["source", "set -e; (exit 7); echo on", 7, "source hook"],
    ["source", "exit 0", 1, "return, not exit"],
    ["preflight", "exit 7", 7, "preflight hook"],
  ])("%s with `%s` stops each start", async (name, script, code, message) => {
    hook(name, script);
    setUp();
    for (const _ of [1, 2])
      expect(await start()).toEqual({ code, stdout: "", stderr: expect.stringContaining(message) });
  });
});

describe("Git", () => {
  test("adds each trailer once, and the repository's hooks still run", async () => {
    const git = { dco: true, coauthor: true };
    sandbox.write("config/setup.json", JSON.stringify({ version: 1, folders: [], git, marketplaces: [], plugins: [] }));
    setUp();
    Object.assign(sandbox.env, (await prepare("claude")).set);
    sandbox.write("project/own/commit-msg", '#!/bin/sh\nsed -i s/draft/checked/ "$1"\n', 0o755);
    const message = await sandbox.sh(`git init -q; git config core.hooksPath own; git add .
      git -C . -c a.b=commit commit -qm 'draft commit'; git commit -q --amend --no-edit; git log -1 --format=%B`);
    expect(message.split("\n")).toEqual([
      "checked commit",
      "",
      "Signed-off-by: Test Operator <operator@example.test>",
      "Co-authored-by: Claude <noreply@anthropic.com>",
    ]);
  });

  test("turns GitHub's SSH addresses to HTTPS only with a token, which it gives to GitHub alone", async () => {
    const address = () => sandbox.sh("git ls-remote --get-url git@github.com:acme/shop.git");
    const password = async (host) =>
      (
        await sandbox.run(["git", "credential", "fill"], {
          stdin: `url=https://${host}\n`,
          env: { GIT_TERMINAL_PROMPT: "0" },
        })
      ).stdout;
    setUp();
    expect(await address()).toBe("git@github.com:acme/shop.git");
    sandbox.env.GH_TOKEN = "made-up-token";
    setUp();
    expect(await address()).toBe("https://github.com/acme/shop.git");
    expect([await password("github.com"), await password("example.test")]).toEqual([
      expect.stringContaining("password=made-up-token"),
      "",
    ]);
  });
});
