import { expect, test } from "bun:test";
import { cacheAgents, mockModelFor, READY } from "../../support/agents.ts";
import { png, recorded, startX11 } from "../../support/desktop.ts";
import { launchSandbox } from "../../support/instances.ts";
import { until } from "../../support/wait.ts";

test("the real Claude Code sends a pasted screenshot to the model as an image", async () => {
  await using sandbox = await launchSandbox({ env: { JACKIN_HOST_ATTACH: "1" } });
  const [desktop, model] = await Promise.all([
    startX11(sandbox),
    mockModelFor(sandbox),
    cacheAgents(sandbox, "claude"),
  ]);
  const image = png(30_000);
  await desktop.copy(image);
  const terminal = sandbox.terminal(["jackin", "load", "--agent", "claude"], { env: desktop.env });
  await terminal.waitFor(READY.claude, 90_000);
  terminal.type("\x16");
  await terminal.waitFor("[Image #1]");
  terminal.type(" what is this");
  await terminal.waitFor("what is this");
  terminal.type("\r");
  const { body } = await until(() => model.requests[0], "the prompt");
  const images = body.messages.flatMap(({ content }) => content).filter(({ type }) => type === "image");
  expect(images.map(({ source }) => source)).toEqual([
    { type: "base64", media_type: "image/png", data: image.toString("base64") },
  ]);
});

test("the failure popup reveals, opens and copies the file that is pointed at", async () => {
  await using sandbox = await launchSandbox();
  const desktop = await startX11(sandbox);
  const opened = recorded(sandbox, "xdg-open");
  await sandbox.must(["jackin", "role", "create", "broken", sandbox.root]);
  const role = await sandbox.sh(`cd ${sandbox.root}/*broken; echo 'RUN echo doomed; false' >> Dockerfile; pwd`);
  const terminal = sandbox.terminal(["jackin", "load", "--shell", "--debug", role, "."], {
    env: desktop.env,
    cols: 140,
    rows: 40,
  });
  await terminal.waitFor("Launch failed", 60_000);
  for (const label of ["run diagnostics", "docker output"]) {
    if (label === "docker output") terminal.hover(terminal.find(label));
    for (const [key, verb] of ["rRevealed", "OOpened"].map((each) => [each[0], each.slice(1)])) {
      terminal.type(key);
      await terminal.waitFor(`${verb} the ${label}.`);
    }
  }
  const folder = `${sandbox.home}/.jackin/v2/diagnostics`;
  const [log, output] = [expect.stringMatching(/\.jsonl$/), expect.stringMatching(/\.docker\.log$/)];
  expect(opened()).toEqual([folder, log, folder, output]);
  terminal.click(terminal.find("docker output"));
  await terminal.waitFor("Copied the docker output path.");
  expect(await desktop.pasteText()).toEqual(output);
  recorded(sandbox, "xdg-open", "exit 3");
  terminal.type("o");
  expect(await terminal.waitFor("no program is set up to open this")).toContain("Launch failed");
});

test("the cockpit's Debug info copies and reveals the diagnostics log", async () => {
  await using sandbox = await launchSandbox();
  const opened = recorded(sandbox, "xdg-open");
  // It holds the launch in the cockpit.
  sandbox.write("home/.config/jackin/config.toml", '[tools]\nsetup = "sleep 600"\n');
  const terminal = sandbox.terminal(["jackin", "load", "--shell", "--debug"], { env: { BROWSER: "true" }, cols: 140 });
  await terminal.waitFor("debug info");
  terminal.type("d");
  await terminal.waitFor("Invocation ID");
  terminal.click(terminal.find("/.jackin/v2/diagnostics/"));
  await terminal.waitFor("Copied the diagnostics log path.");
  terminal.type("r");
  await terminal.waitFor("Revealed the diagnostics log.");
  const folder = `${sandbox.home}/.jackin/v2/diagnostics`;
  expect([opened(), terminal.copied]).toEqual([[folder], [expect.stringMatching(`^${folder}/.*\\.jsonl$`)]]);
});
