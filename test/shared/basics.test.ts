import { describe, expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import * as v from "valibot";
import { readStored, readText, writeStored } from "../../src/shared/files.ts";
import { acquireLock, tryLock } from "../../src/shared/lock.ts";
import { run } from "../../src/shared/process.ts";
import { cleanLine, cleanText, shellQuote } from "../../src/shared/text.ts";
import { redact, registerSecret } from "../../src/shared/trace.ts";
import { Sandbox } from "../support/sandbox.ts";

describe("text", () => {
  test("controls and direction overrides go, and a long line is cut between characters", () => {
    expect(cleanLine("a\r\nb\x07\x9b\u202ec")).toBe("a bc");
    expect(cleanLine("😀".repeat(9), 3)).toBe("😀😀…");
    expect(cleanText("\x1b[31mred\x1b]52;c;AA\x07\r\n\tnext")).toBe("red\n\tnext");
  });

  test("a quoted word reaches a shell unchanged", async () => {
    const word = 'it\'s $(a) `b` \\ "c"\n*';
    expect((await run(["sh", "-c", `printf %s ${shellQuote(word)}`])).stdout).toBe(word);
  });

  test("secrets are hidden as written, inside JSON and in URLs", () => {
    registerSecret('made-up"key');
    expect(redact('made-up"key {"k":"made-up\\"key"} https://u:p@host/x')).toBe(
      '[secret] {"k":"[secret]"} https://[secret]@host/x',
    );
  });
});

describe("run", () => {
  test("a time-out ends the wait even when a grandchild holds the pipes", async () => {
    expect(await run(["sh", "-c", "sleep 3 & sleep 3"], { timeoutMs: 20 })).toMatchObject({
      timedOut: true,
      code: 137,
    });
  });

  test("endless output is cut at the limit", async () => {
    expect(await run(["yes"], { maxBytes: 4 })).toMatchObject({ truncated: true, stdout: "y\ny\n" });
  });

  test("a missing program is named", async () => {
    await expect(run(["no-such-program"])).rejects.toMatchObject({ code: "missing-program" });
  });
});

describe("stored files", () => {
  const format = { name: "note", version: 2, schema: v.object({ text: v.string() }) };

  test("they are private, versioned and leave no draft", async () => {
    await using sandbox = new Sandbox();
    const path = `${sandbox.project}/new/note.json`;
    expect(readStored(path, format)).toBeUndefined();
    writeStored(path, format, { text: "a" });
    expect(JSON.parse(readText(path))).toEqual({ text: "a", version: 2 });
    expect(statSync(path).mode & 0o777).toBe(0o600);
    expect(readdirSync(`${sandbox.project}/new`)).toEqual(["note.json"]);
    expect(readStored(sandbox.write("bom.json", '\ufeff{"version":2,"text":"b"}\r\n'), format)).toEqual({ text: "b" });
  });

  test.each([
    ['{"version":3}', "newer-format"],
    ['{"version":2,"te', "damaged-file"],
    ['{"version":2,"text":1}', "damaged-file"],
  ])("%s is refused as %s", async (text, code) => {
    await using sandbox = new Sandbox();
    expect(() => readStored(sandbox.write("note.json", text), format)).toThrow(expect.objectContaining({ code }));
  });
});

test("a lock excludes other processes, and ends when its holder is killed", async () => {
  await using sandbox = new Sandbox();
  const path = `${sandbox.root}/lock`;
  const script = `(await import("${import.meta.dir}/../../src/shared/lock.ts")).tryLock("${path}"); console.log(); await Bun.sleep(60000)`;
  const holder = sandbox.spawn([process.execPath, "-e", script]);
  await holder.stdout.getReader().read();
  await expect(acquireLock(path, { timeoutMs: 0 })).rejects.toMatchObject({ code: "locked" });
  holder.kill("SIGKILL");
  using _lock = await acquireLock(path);
  expect(tryLock(path)).toBeUndefined();
});
