import { expect, test } from "bun:test";
import { defineCommand } from "../../../src/shared/cli/command.ts";
import { parse } from "../../../src/shared/cli/parse.ts";
import { locate } from "../../../src/shared/cli/run.ts";

const command = defineCommand({
  args: { target: { help: "", required: true }, extra: { help: "" } },
  flags: {
    mount: { help: "", value: "SPEC", repeat: true },
    agent: { help: "", choices: ["claude", "codex"] },
    prompt: { help: "", value: "TEXT" },
    yes: { help: "", short: "y" },
    "no-enter": { help: "" },
  },
  exclusive: [["agent", "yes"]],
  examples: [],
  async run() {},
});

test("flags repeat, choices ignore case, and values may look like flags", () => {
  const words = [
    "--mount",
    "a",
    "t",
    "--mount=--b",
    "--agent",
    "Codex",
    "--prompt",
    "- fix it",
    "--no-enter",
    "--",
    "-x",
  ];
  expect(parse("j", command, words)).toEqual({
    flags: { mount: ["a", "--b"], agent: "codex", prompt: "- fix it", yes: false, "no-enter": true },
    args: { target: "t", extra: "-x" },
    rest: [],
  });
});

test("words after -- are a command's own when it takes them", () => {
  expect(parse("j", { ...command, rest: "CMD" }, ["t", "--", "ls", "--all", "--"]).rest).toEqual(["ls", "--all", "--"]);
});

test.each([
  [["t", "--agnet", "x"], "Unknown flag --agnet.", "Did you mean --agent?"],
  [["t", "--constructor"], "Unknown flag --constructor.", "See `j --help`."],
  [["t", "--agent", "vi"], '--agent cannot be "vi".', "Use one of: claude, codex."],
  [["t", "--prompt", "--yes"], "--prompt needs a value.", "See `j --help`."],
  [["t", "--yes=no"], "--yes takes no value.", "See `j --help`."],
  [["t", "--prompt=a", "--prompt=b"], "--prompt is given twice.", "Keep one."],
  [["t", "-y", "--agent", "codex"], "--agent cannot be used with --yes.", "Keep one."],
  [[], "TARGET is required.", "See `j --help`."],
  [["a", "b", "c"], 'Unexpected argument "c".', "See `j --help`."],
])("%j is a usage error", (words, message, fix) => {
  expect(() => parse("j", command, words)).toThrow(expect.objectContaining({ message, fix, exit: 2 }));
});

test("a command is found through groups and aliases, past global flags", () => {
  const list = { summary: "", aliases: ["ls"] };
  const root = { summary: "", commands: { workspace: { summary: "", commands: { list } } } };
  expect(locate("j", root, ["--debug", "workspace", "ls", "x"])).toEqual({
    name: "j workspace list",
    entry: list,
    words: ["--debug", "x"],
  });
});
