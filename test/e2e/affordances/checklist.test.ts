import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { png, recorded } from "../../support/desktop.ts";
import { choose, hostSession } from "../../support/host-session.ts";
import { KEY } from "../../support/terminal.ts";
import { until } from "../../support/wait.ts";

const [ALT, CTRL] = [8, 16];
const STAGED = "/jackin/run/clipboard/clipboard-\\w+\\.png";
const sha256 = (bytes) => new Bun.CryptoHasher("sha256").update(bytes).digest("hex");

describe.each([
  ["X11 and the socket", { transport: "socket", args: ["--debug"] }],
  ["Wayland and the exec", { transport: "exec", wayland: true, args: ["--debug"] }],
])("host actions over %s", (_, options) => {
  let host: Awaited<ReturnType<typeof hostSession>>;
  let terminal: typeof host.terminal;
  let shows = 0;
  beforeAll(async () => {
    host = await hostSession(options);
    terminal = host.terminal;
    host.sandbox.write("project/hab-export.txt", "export me\n", 0o755);
  });
  afterAll(() => host?.sandbox.dispose());

  /** Prints these lines below the toasts, and leaves the cursor on the last. */
  async function show(...lines: string[]) {
    const mark = `shown-${++shows}`;
    const path = host.sandbox.write("project/screen", `\x1b[2J\x1b[12H${mark}\n${lines.join("\n")}\r\x1b[2C`);
    terminal.type(`${shows > 1 ? "\r" : ""}cat ${path}; read -r _\r`);
    await terminal.waitFor((text) => text.includes(mark) && text.includes(lines.at(-1)));
  }

  /** Has the shell check the file whose path `gesture` pastes. */
  async function expectPasted(image: Buffer, gesture: () => void) {
    terminal.type("clear; printf '\\n\\n\\n\\n\\n\\n\\n'; sha256sum ");
    gesture();
    await terminal.waitFor(new RegExp(`Image staged: ${STAGED} \\(${image.length} bytes\\)`));
    terminal.type("\r");
    expect(await terminal.waitFor(sha256(image))).toMatch(new RegExp(`${sha256(image)}  ${STAGED}`));
  }

  test("text pastes as text, and so does Ctrl+V without an image", async () => {
    await host.desktop.copy("clipboard text");
    terminal.paste("printf %s 'plain paste");
    terminal.type("\x16\t' | od -An -c | tr -d ' '\r");
    expect(await terminal.waitFor("plainpaste\\t")).not.toContain("clipboard text");
  });

  test("Ctrl+V and the menu paste small and large images", async () => {
    const [small, large] = [png(), png(5_000_000)];
    await host.desktop.copy(small);
    await expectPasted(small, () => terminal.type("\x16"));
    await host.desktop.copy(large);
    await expectPasted(large, () => choose(terminal, "Paste image from host clipboard"));
  });

  test("an image comes by its path: pasted, copied as text or a URL, or copied in a file manager", async () => {
    const byMenu = () => choose(terminal, "Stage image from clipboard path");
    const url = (path) => pathToFileURL(path).href;
    const ways = [
      [undefined, (path) => terminal.paste(`'${path}' `)],
      [(path) => host.desktop.copy(path), byMenu],
      [(path) => host.desktop.copy(url(path)), byMenu],
      [(path) => host.desktop.copy(`${url(path)}\r\n`, "text/uri-list"), () => terminal.type("\x16")],
    ];
    for (const [index, [prepare, gesture]] of ways.entries()) {
      const image = png(10_000 * (index + 1));
      const path = host.sandbox.write(`home/shot ${index}.png`, image);
      await prepare?.(path);
      await expectPasted(image, () => gesture(path));
    }
  });

  test("an image is staged without pasting, and a bad one is rejected aloud", async () => {
    await host.desktop.copy(png(500));
    choose(terminal, "Stage image without pasting");
    await terminal.waitFor(/Image staged.*Click to\s[\s\S]*copy/);
    await host.desktop.copy(Buffer.from("no image"));
    terminal.type("\x16");
    await terminal.waitFor("Image paste rejected (signature-mismatch)");
    terminal.type("clear; printf '\\n\\n\\n\\n\\n\\n\\nnothing-%s\\n' typed\r");
    expect(await terminal.waitFor("nothing-typed")).not.toMatch(/denied|not found|no such/i);
  });

  test("the nine exports and the modified click", async () => {
    const path = `${host.sandbox.project}/hab-export.txt`;
    await show("plain words", path);
    const forms = [
      (suffix) => choose(terminal, `Export file${suffix}\rhab-export.txt`),
      (suffix) => choose(terminal, `Export file under cursor${suffix}`),
      async (suffix) => {
        const { x, y } = terminal.find(path);
        terminal.type(`\x1b[<0;${x + 1};${y + 1}M\x1b[<32;99;${y + 1}M\x1b[<0;99;${y + 1}m`);
        await until(async () => (await host.desktop.pasteText()) === path, "the copy on the host's clipboard");
        choose(terminal, `Export selected file${suffix}`);
      },
    ];
    const wanted = [];
    let count = 0;
    const exported = async () => {
      const name = count++ === 0 ? "hab-export.txt" : `hab-export-${count - 1}.txt`;
      await terminal.waitFor(`Exported to ~/Downloads/jackin/${host.instance.container}/${name} (10`);
      expect(readFileSync(`${host.downloads}/${name}`, "utf8")).toBe("export me\n");
      expect(statSync(`${host.downloads}/${name}`).mode & 0o111).toBe(0);
      return `${host.downloads}/${name}`;
    };
    for (const form of forms) {
      for (const suffix of ["", " and reveal", " and open"]) {
        await form(suffix);
        const copy = await exported();
        if (suffix) wanted.push(suffix.endsWith("open") ? copy : host.downloads);
      }
    }
    terminal.click(terminal.find("plain words"), ALT);
    for (const modifier of [ALT, CTRL]) {
      terminal.click(terminal.find(path), modifier);
      await exported();
    }
    expect([host.opened(), host.exported().length, terminal.copied]).toEqual([wanted, 11, []]);

    await show("plain words");
    choose(terminal, "Export file under cursor");
    await terminal.waitFor("No file path under the cursor.");
    choose(terminal, "Export selected file");
    await terminal.waitFor("No file path is selected.");
  });

  test("a large file exports whole from /jackin/run, and nothing from elsewhere", async () => {
    const bytes = randomBytes(20_000_000);
    host.sandbox.write("project/large.bin", bytes);
    terminal.type("\rcp large.bin /jackin/run; ln -s /etc/passwd out; echo copied-$?\r");
    await terminal.waitFor("copied-0");
    terminal.type("read -r _\r");
    choose(terminal, "Export file\rout");
    await terminal.waitFor("out leads outside the workspace");
    terminal.type("\x15/jackin/run/large.bin\r");
    await terminal.waitFor("large.bin (20000000");
    expect(sha256(readFileSync(`${host.downloads}/large.bin`))).toBe(sha256(bytes));
  });

  test("links open by click, cursor and letter, and other schemes are refused", async () => {
    const links = ["https://example.com/jackin-host-affordance", "mailto:a@example.com", "http://example.com/plain"];
    const before = host.opened().length;
    await show("file:///tmp/example", ...links);
    terminal.click(terminal.find("file:///"), ALT);
    await terminal.waitFor("only http, https and mailto are allowed, not file");
    const gestures = [
      () => terminal.click(terminal.find(links[0]), ALT),
      () => terminal.click(terminal.find(links[1]), CTRL),
      () => choose(terminal, "Open link under cursor"),
    ];
    for (const [index, gesture] of gestures.entries()) {
      gesture();
      await terminal.waitFor(`Opened ${links[index]}`);
    }
    await show("https://example.com/picked", "plain words");
    choose(terminal, "Open link under cursor");
    await terminal.waitFor("No link under the cursor.");
    choose(terminal, "Pick link or file");
    const [, label] = /^([^h])ttps:..example.com.picked/m.exec(
      await terminal.waitFor(/^[^h]ttps:..example.com.picked/m),
    );
    terminal.type(label);
    await terminal.waitFor("Opened https://example.com/picked");
    expect(host.opened().slice(before)).toEqual([...links, "https://example.com/picked"]);
  });

  test("Debug info copies and reveals the diagnostics log", async () => {
    const folder = `${host.sandbox.home}/.jackin/v2/diagnostics`;
    const before = host.opened().length;
    choose(terminal, "Container info");
    await terminal.waitFor("Reveal diagnostics");
    terminal.click(terminal.find(folder));
    await until(async () => (await host.desktop.pasteText()).startsWith(folder), "the path on the clipboard");
    const gestures = [
      () => terminal.type("r"),
      () => terminal.type("O"),
      () => terminal.click(terminal.find("Reveal diagnostics")),
    ];
    for (const [index, gesture] of gestures.entries()) {
      gesture();
      await until(() => host.opened().length > before + index, "the file manager");
    }
    expect(host.opened().slice(before)).toEqual([folder, folder, folder]);
    terminal.type(KEY.palette);
  });

  test("doctor names the bridges, and how to mend a missing one", async () => {
    const { stdout } = await host.sandbox.jackin(["doctor"]);
    expect(stdout).toContain(`go through ${options.wayland ? "wl-paste" : "xclip"}`);
    expect(stdout).toContain("open with xdg-open");
    const bare = await host.sandbox.jackin(["doctor"], { env: { DISPLAY: undefined, WAYLAND_DISPLAY: undefined } });
    expect(bare.stdout).toContain("WAYLAND_DISPLAY and DISPLAY are unset");
  });

  if (!options.wayland) {
    test("a clipboard tool that hangs times out, and the keys behind it keep their order", async () => {
      recorded(host.sandbox, "xclip", "exec sleep 60");
      terminal.type("\rclear; printf '\\n\\n\\n\\n\\n\\n\\n'; printf %s 'a\x16\tb' | od -An -c | tr -d ' '\r");
      expect(await terminal.waitFor("a\\tb")).toContain("xclip gave no answer in 3 s");
    });
  }
});
