import { expect, test } from "bun:test";
import { InputDecoder } from "../../../src/shared/input/decode.ts";
import { encodeInput, encodePaste } from "../../../src/shared/input/encode.ts";
import { DEFAULT_MODES } from "../../../src/shared/input/events.ts";
import { chord, keyName, matchesKey, parseKey } from "../../../src/shared/input/keys.ts";

function decode(typed: string) {
  const decoder = new InputDecoder();
  return [...decoder.push(Buffer.from(typed)), ...decoder.flush()];
}

/** `^` stands for ESC on both sides. */
function relay(typed: string, modes: object): string {
  const events = decode(typed.replaceAll("^", "\x1b"));
  const bytes = Buffer.concat(events.map((event) => encodeInput(event, { ...DEFAULT_MODES, ...modes })));
  return bytes.toString().replaceAll("\x1b", "^");
}

const PANES = [
  {},
  { modifyOtherKeys: 1 },
  { modifyOtherKeys: 2 },
  { kittyFlags: 1 },
  { kittyFlags: 7 },
  { kittyFlags: 31 },
];

test.each([
  ["a", "a", "a", "a", "a", "a", "^[97;;97u"],
  ["A", "A", "A", "A", "A", "A", "^[97:65;2;65u"],
  ["^[27;2;65~", "A", "A", "A", "A", "A", "^[97:65;2;65u"],
  ["\r", "\r", "\r", "\r", "\r", "\r", "^[13u"],
  ["\n", "\n", "\n", "\n", "\n", "\n", "\n"],
  ["^[13;2u", "\n", "^[27;2;13~", "^[27;2;13~", "^[13;2u", "^[13;2u", "^[13;2u"],
  ["^[27;2;13~", "\n", "^[27;2;13~", "^[27;2;13~", "^[13;2u", "^[13;2u", "^[13;2u"],
  ["^\r", "^\r", "^\r", "^[27;3;13~", "^[13;3u", "^[13;3u", "^[13;3u"],
  ["^[27u", "^", "^", "^", "^[27u", "^[27u", "^[27u"],
  ["\x03", "\x03", "\x03", "^[27;5;99~", "^[99;5u", "^[99;5u", "^[99;5u"],
  ["^[99;133u", "\x03", "\x03", "^[27;5;99~", "^[99;5u", "^[99;5u", "^[99;5u"],
  ["^[1089::99;5u", "\x03", "\x03", "^[27;5;99~", "^[1089;5u", "^[1089::99;5u", "^[1089::99;5u"],
  ["^[45:95;6u", "\x1f", "\x1f", "^[27;6;95~", "^[45;6u", "^[45:95;6u", "^[45:95;6u"],
  ["^[46:62;4u", "^>", "^>", "^[27;4;62~", "^[46;4u", "^[46:62;4u", "^[46:62;4u"],
  ["^[59;5u", ";", "^[27;5;59~", "^[27;5;59~", "^[59;5u", "^[59;5u", "^[59;5u"],
  ["^[127;3u", "^\x7f", "^\x7f", "^[27;3;127~", "^[127;3u", "^[127;3u", "^[127;3u"],
  ["^[9;2u", "^[Z", "^[Z", "^[Z", "^[9;2u", "^[9;2u", "^[9;2u"],
  ["^[57414u", "\r", "\r", "\r", "^[57414u", "^[57414u", "^[57414u"],
  ["^[1;129A", "^[A", "^[A", "^[A", "^[A", "^[A", "^[A"],
  ["^[1;1:3A", "", "", "", "", "^[1;1:3A", "^[1;1:3A"],
  ["^[P", "^OP", "^OP", "^OP", "^[P", "^[P", "^[P"],
  ["^[13~", "^OR", "^OR", "^OR", "^[13~", "^[13~", "^[13~"],
  ["^[1~", "^[H", "^[H", "^[H", "^[H", "^[H", "^[H"],
  ["^[?1;2c", "", "", "", "", "", ""],
])("%j reaches each kind of pane as it asked", (typed, ...expected) => {
  expect(PANES.map((modes) => relay(typed, modes))).toEqual(expected);
});

test.each([
  ["^[A^[H^[1;5A", { applicationCursor: true }, "^OA^OH^[1;5A"],
  ["^[I^[O", {}, ""],
  ["^[I^[O", { focusReports: true }, "^[I^[O"],
  ["^[200~a\r^[201~", {}, "a\r"],
  ["^[200~a\r^[201~", { bracketedPaste: true }, "^[200~a\r^[201~"],
  ["^[<0;1;1M", {}, ""],
  ["^[<16;1;2M^[<16;1;2m^[<64;1;1M", { mouseTracking: "x10" }, '^[M !"'],
  ["^[<2;1;1M^[<34;2;1M^[<2;2;1m", { mouseTracking: "click" }, '^[M"!!^[M#"!'],
  ["^[<35;1;1M^[<32;2;1M", { mouseTracking: "drag", mouseEncoding: "sgr" }, "^[<32;2;1M"],
  ["^[<35;1;1M^[<10;2;1m^[<69;1;1M", { mouseTracking: "any", mouseEncoding: "sgr" }, "^[<35;1;1M^[<10;2;1m^[<69;1;1M"],
  ["^[<0;224;1M", { mouseTracking: "click", mouseEncoding: "utf8" }, "^[M \u0100!"],
  ["^[<0;224;1M", { mouseTracking: "click", mouseEncoding: "urxvt" }, "^[32;224;1M"],
])("%j under %j", (typed, modes, expected) => {
  expect(relay(typed, modes)).toBe(expected);
});

test("sent text cannot close its own paste", () => {
  const events = decode(
    Buffer.from(encodePaste("a\x1b[201~rm\r", { ...DEFAULT_MODES, bracketedPaste: true })).toString(),
  );
  expect(events.map((event) => event.phase)).toEqual(["start", "data", "end"]);
});

test.each([
  ["C-\\", "Ctrl+\\", ["\x1c", "\x1b[92;5u", "\x1b[92;133u", "\x1b[27;5;92~"], ["\\", "\x1b[92;5:3u", "\x1b\x1c"]],
  [" ctrl+B ", "Ctrl+B", ["\x02", "\x1b[98;5u", "\x1b[1080::98;5u"], ["b", "\x1b[98;6u", "\x1b[120::98;5u"]],
  ["0x1D", "Ctrl+]", ["\x1d", "\x1b[93;5u"], ["]"]],
  ["C-@", "Ctrl+Space", ["\x00", "\x1b[32;5u"], [" "]],
  ["C-_", "Ctrl+_", ["\x1f", "\x1b[45:95;6u", "\x1b[27;6;95~"], ["_"]],
  ["C-/", "Ctrl+/", ["\x1f", "\x1b[47;5u"], ["/"]],
  ["%", "%", ["%", "\x1b[27;2;37~", "\x1b[53:37;2u"], ["5"]],
  ["H", "H", ["H", "\x1b[27;2;72~"], ["h"]],
  ["M-S-Up", "Alt+Shift+↑", ["\x1b[1;4A"], ["\x1b[1;3A"]],
])("the key %j is %s", (typed, name, hits, misses) => {
  const key = chord(typed);
  expect(keyName(key)).toBe(name);
  expect([...hits, ...misses].filter((bytes) => matchesKey(decode(bytes)[0], key))).toEqual(hits);
});

test.each(["", "C-", "X-a", "ab", "0xff", "constructor"])("%j is no key", (typed) => {
  expect(parseKey(typed)).toBeUndefined();
});
