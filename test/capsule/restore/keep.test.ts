import { expect, test } from "bun:test";
import { conversationOf } from "../../../src/capsule/restore/keep.ts";

const [named, logged, earlier] = [{ id: "new" }, { id: "new", transcript: "/new.jsonl" }, { id: "old" }];

test.each([
  ["an agent that has had no turn starts anew", null, 0, undefined, undefined],
  ["so does one that has only named a conversation", named, 0, undefined, undefined],
  ["a named conversation counts after a turn", named, 1, earlier, named],
  ["one with a log counts at once, as the log is checked later", logged, 0, earlier, logged],
  ["a resumed one holds through a second crash", null, 0, earlier, earlier],
  ["an agent that names none takes its last", null, 1, undefined, "last"],
])("%s", (_name, conversation, turns, known, expected) => {
  expect(conversationOf({ conversation, turns, state: "idle" }, known)).toEqual(expected);
});
