import { afterAll, expect, test } from "bun:test";
import { launchSandbox, loadDetached } from "../../support/instances.ts";

const sandbox = await launchSandbox();
afterAll(() => sandbox.dispose(), 60_000);
const { id } = await loadDetached(sandbox);
await sandbox.must(["jackin", "workspace", "create", "shopfront", "--workdir", sandbox.project, "--mount", "."]);
sandbox.write("project/some-folder/file", "");

test.each([
  ["bash", ["bash", "--norc"], 'eval "$(jackin completion bash)"'],
  ["zsh", ["zsh", "-f"], 'eval "$(jackin completion zsh)"'],
  ["fish", ["fish", "--no-config"], "jackin completion fish | source"],
])("%s completes commands, flags, instances, workspaces, roles and files", async (_name, argv, setUp) => {
  const terminal = sandbox.terminal(argv, { cols: 160 });
  terminal.type(`${setUp}; echo rea''dy\r`);
  await terminal.waitFor("ready");
  for (const [keys, line] of [
    [`hardl\t--insp\t${id.slice(0, 3)}\t`, `hardline --inspect ${id}`],
    ["load agent-s\tshopf\t--mount ./some-\t", "load agent-smith shopfront --mount ./some-folder"],
  ]) {
    terminal.type(`jackin ${keys}`);
    await terminal.waitFor(line);
    terminal.type("\x15");
  }
  expect(terminal.text()).not.toContain("not found");
});

test("a mistyped command or flag gets the nearest match, and exit status 2", async () => {
  expect(await sandbox.jackin(["hardlien"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("`jackin hardline`"),
  });
  const flag = await sandbox.jackin(["status", "--detial", "--format", "json"]);
  expect([flag.code, JSON.parse(flag.stdout).error.fix]).toEqual([2, "Did you mean --detail?"]);
});

test("colour is for terminals without NO_COLOR, and a closed stdout ends a command quietly", async () => {
  const output = async (env) => {
    const terminal = sandbox.terminal(["jackin", "nonsense"], { env });
    await terminal.exited;
    return terminal.output;
  };
  expect(await output({})).toContain("\x1b[31m");
  expect(await output({ NO_COLOR: "1" })).not.toContain("\x1b");
  expect((await sandbox.jackin(["nonsense"])).stderr).not.toContain("\x1b");
  const closed = await sandbox.run(["bash", "-c", "exec > >(:); wait $!; jackin --help"]);
  expect(closed).toEqual({ code: 141, stdout: "", stderr: "" });
});
