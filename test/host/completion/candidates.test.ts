import { expect, test } from "bun:test";
import { jackin } from "../../../src/host/commands/index.ts";
import { candidates } from "../../../src/host/completion/candidates.ts";

test.each([
  ["har", ["hardline"]],
  ["compl", ["completion"]],
  ["workspace e", ["edit", "env"]],
  ["hardline --in", ["--inspect"]],
  ["hardline --agent c", ["claude", "codex"]],
  ["hardline --agent codex ", ["instances"]],
  ["load ", ["roles"]],
  ["load agent-smith --shell ", ["workspaces"]],
  ["load --mount ", []],
  ["workspace edit ", ["workspaces"]],
  ["workspace create ", []],
  ["workspace edit shop --default-role ", ["roles"]],
  ["exec k7p9m2xq -- --f", []],
])("`jackin %s` completes to %j", async (line, words) => {
  const found = await candidates(jackin, line.split(" "), async (word) => [{ word }]);
  expect(found.map(({ word }) => word)).toEqual(words);
});
