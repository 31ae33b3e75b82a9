import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { Gestures } from "../../../src/host/affordances/gestures.ts";
import { InputDecoder } from "../../../src/shared/input/decode.ts";
import { chord } from "../../../src/shared/input/keys.ts";
import { OpenUrl, RevealLog } from "../../../src/shared/protocol/messages/host.ts";
import { RequestImage } from "../../../src/shared/protocol/messages/images.ts";
import { png, recorded } from "../../support/desktop.ts";
import { fakeCapsule, outcomeOf } from "../../support/fake-capsule.ts";
import { ManualClock } from "../../support/manual-clock.ts";

const click = (x, y) => `\x1b[<0;${x};${y}M`;

test.each([
  ["typing", "ls -l\rmake\r", "none"],
  ["hover, wheel and focus", "\x1b[<35;5;5M\x1b[<64;5;5M\x1b[I", "none"],
  ["a paste that holds the menu key", "\x1b[200~\x1c\r\x1b[201~", "none"],
  ["an open menu", "\x1cpaste", "none"],
  ["a choice in the menu", "\x1cpaste\r", "clipboard"],
  ["the same in kitty's encoding", "\x1b[92;5upaste\x1b[13u", "clipboard"],
  ["a click in the menu", `\x1c${click(40, 9)}`, "clipboard"],
  ["the menu by mouse", click(75, 1) + click(40, 9), "clipboard"],
  ["the menu by prefix", "\x02:paste\r", "clipboard"],
  ["a click on a tab, then typing", `${click(12, 1)}ls\r`, "action"],
  ["Enter after the menu was closed", "\x1c\x1cls\r", "action"],
  ["Enter after Ctrl+C closed it", "\x1c\x03ls\r", "action"],
  ["Enter after a shortcut", "\x1c\x1bzls\r", "action"],
  ["a key after the prefix", "\x02f", "action"],
  ["a click", click(5, 5), "action"],
])("%s", (_, keys, permitted) => {
  const allows = (permit) => {
    const gestures = new Gestures({ palette: chord("C-\\"), prefix: chord("C-b") }, new ManualClock(), () => 80);
    for (const event of new InputDecoder().push(Buffer.from(keys))) gestures.observe(event);
    return outcomeOf(Promise.try(() => gestures.spend(permit)));
  };
  return Promise.all([allows("action"), allows("clipboard")]).then((outcomes) =>
    expect(["none", "action", "clipboard"][outcomes.filter((each) => each === "done").length]).toBe(permitted),
  );
});

function attempts(capsule) {
  const log = capsule.sandbox.write(`${capsule.paths.diagnostics}/run.jsonl`, "{}");
  capsule.setClipboard("image/png", png());
  return [
    () => capsule.link.call(OpenUrl, { url: "https://example.test/" }),
    () => capsule.link.call(RevealLog, { path: log }),
    () => capsule.export("a.txt", "data", "open"),
    () => capsule.link.call(RequestImage, { source: "image", delivery: "stage" }),
  ];
}

test("without a fresh gesture a capsule gets nothing", async () => {
  await using capsule = fakeCapsule();
  const refusesAll = async () => {
    for (const attempt of attempts(capsule)) expect(await outcomeOf(attempt())).toBe("no-gesture");
  };
  await refusesAll();
  await capsule.type("\x1cnew\r\rone\rtwo\r");
  capsule.clock.advance(3001);
  await capsule.type("ordinary typing\r");
  await refusesAll();
  expect([capsule.opened(), capsule.clipboardCalls(), capsule.exported(), capsule.got.images]).toEqual([
    [],
    [],
    [],
    [],
  ]);
});

test("one gesture buys one action, even of many asked at once", async () => {
  await using capsule = fakeCapsule();
  await capsule.type("\x1copen\r");
  const outcomes = await Promise.all(
    [...attempts(capsule), ...attempts(capsule)].map((attempt) => outcomeOf(attempt())),
  );
  expect(outcomes).toEqual(["done", ...Array(7).fill("no-gesture")]);
  expect([capsule.opened(), capsule.clipboardCalls(), capsule.exported()]).toEqual([["https://example.test/"], [], []]);
});

test("a capsule that spends every key after one click soon gets nothing", async () => {
  await using capsule = fakeCapsule();
  await capsule.click();
  const outcomes = [];
  for (const key of "typing") {
    await capsule.type(key);
    outcomes.push(await outcomeOf(capsule.link.call(OpenUrl, { url: "https://example.test/" })));
  }
  expect(outcomes).toEqual([...Array(4).fill("done"), "no-gesture", "no-gesture"]);
});

test("with host actions off, no gesture is enough", async () => {
  await using capsule = fakeCapsule({ hostActions: false });
  for (const attempt of attempts(capsule)) {
    await capsule.type("\x1cx\r");
    expect(await outcomeOf(attempt())).toBe("unsupported");
  }
  await capsule.type("\x16");
  expect(capsule.clipboardCalls()).toEqual([]);
});

test("the host checks each link itself", async () => {
  await using capsule = fakeCapsule();
  const open = (url) => capsule.click().then(() => outcomeOf(capsule.link.call(OpenUrl, { url })));
  const bad = [
    "file:///etc/passwd",
    "javascript:1",
    "--help",
    "/bin/sh",
    "https://a.test/\nb",
    "mailto:a@b.test?Attach=/x",
  ];
  for (const url of [...bad, `https://a.test/${"x".repeat(20_000)}`]) expect(await open(url)).toBe("link-refused");
  for (const url of ["HTTPS://Example.test/a b", 'mailto:a b"@c.test']) expect(await open(url)).toBe("done");
  expect(capsule.opened()).toEqual(["https://example.test/a%20b", "mailto:a%20b%22@c.test"]);
  recorded(capsule.sandbox, "xdg-open", "exit 3");
  expect(await open("https://example.test")).toBe("opener-failed");
});

test.each(["deny", " Off ", "no"])("JACKIN_OPEN_LINKS=%s forbids links", async (value) => {
  await using capsule = fakeCapsule({ env: { JACKIN_OPEN_LINKS: value } });
  await capsule.click();
  expect(await outcomeOf(capsule.link.call(OpenUrl, { url: "https://example.test" }))).toBe("links-denied");
  expect(capsule.opened()).toEqual([]);
});

test("only a diagnostics log is revealed", async () => {
  await using capsule = fakeCapsule();
  const { diagnostics } = capsule.paths;
  const log = capsule.sandbox.write(`${diagnostics}/run.jsonl`, "{}");
  const other = capsule.sandbox.write(`${diagnostics}-2/x`, "");
  symlinkSync(other, `${diagnostics}/link`);
  const reveal = (path) => capsule.click().then(() => outcomeOf(capsule.link.call(RevealLog, { path })));
  for (const path of [other, `${diagnostics}/link`, `${diagnostics}/../diagnostics-2/x`, diagnostics, "/missing"]) {
    expect(await reveal(path)).toBe("reveal-refused");
  }
  expect(await reveal(log)).toBe("done");
  expect(capsule.opened()).toEqual([diagnostics]);
});

test("macOS and WSL get their own openers", async () => {
  await using mac = fakeCapsule({ platform: "darwin" });
  await using wsl = fakeCapsule({ env: { WSL_DISTRO_NAME: "Debian" } });
  const calls = [
    recorded(mac.sandbox, "open"),
    recorded(wsl.sandbox, "explorer.exe", "exit 1"),
    recorded(wsl.sandbox, "rundll32.exe"),
  ];
  recorded(wsl.sandbox, "wslpath", "printf 'C:\\\\x.txt\\n'");
  for (const capsule of [mac, wsl]) {
    await capsule.click();
    await capsule.link.call(OpenUrl, { url: "https://example.test/?a=b" });
    await capsule.click();
    expect((await capsule.export("x.txt", "x", "reveal")).notice).toEndWith("Revealed it.");
  }
  expect(calls.map((each) => each())).toEqual([
    ["https://example.test/?a=b", `-R ${mac.downloads}/x.txt`],
    ["/select, C:\\x.txt"],
    ["url.dll,FileProtocolHandler https://example.test/?a=b"],
  ]);
});
