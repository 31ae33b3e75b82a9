import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { ROOT } from "../../scripts/lib/root.ts";
import { SAVED_FORMAT } from "../../src/capsule/restore/saved.ts";
import { KEPT, LENT } from "../../src/capsule/setup/logins.ts";
import { COPIED } from "../../src/capsule/setup/personal.ts";
import { PLUGINS_FORMAT } from "../../src/capsule/setup/plugins.ts";
import { TOOL_FORMAT } from "../../src/capsule/tools/mise.ts";
import { AGENT_FORMAT } from "../../src/host/agents/layout.ts";
import { CONFIG_FORMAT, WORKSPACE_FORMAT } from "../../src/host/config/schema.ts";
import { checkTable } from "../../src/host/config/toml.ts";
import { MANIFEST_FORMAT } from "../../src/host/instances/manifest.ts";
import { RECORDS_FORMAT } from "../../src/host/isolation/records.ts";
import { WATCH_FORMAT } from "../../src/host/isolation/review/watch.ts";
import { TOKEN_FORMAT } from "../../src/host/login/store.ts";
import { SUMMARY_FORMAT } from "../../src/host/network/store.ts";
import { RELAY_FORMAT } from "../../src/host/ports/grants.ts";
import { HEAD_FORMAT } from "../../src/host/roles/cache.ts";
import { TRUST } from "../../src/host/roles/local.ts";
import { MANIFEST_FORMAT as ROLE_FORMAT } from "../../src/host/roles/manifest.ts";
import { SEAL_FORMAT } from "../../src/host/roles/role.ts";
import { CREDENTIAL_FORMAT, PERSONAL_FORMAT, PLAN_FORMAT as SET_UP_FORMAT } from "../../src/shared/agents/handoff.ts";
import { EXIT_RECORD } from "../../src/shared/container/exit-record.ts";
import { LAUNCH_CONFIG } from "../../src/shared/container/launch-config.ts";
import { STATUS_FORMAT } from "../../src/shared/container/status-file.ts";
import { TOOLS_FORMAT } from "../../src/shared/container/tools.ts";
import { readStored, writeStored } from "../../src/shared/files.ts";
import { GRANTS_FORMAT, LOGIN_FORMAT, SETTINGS_FORMAT } from "../../src/shared/gateway/config.ts";
import { TOTALS_FORMAT } from "../../src/shared/usage/tokens.ts";
import { EXIT_ACTION_FORMAT, PLAN_FORMAT } from "../../src/shared/work/report.ts";
import { Sandbox } from "../support/sandbox.ts";

const JSON_FORMATS = [
  AGENT_FORMAT,
  COPIED,
  CREDENTIAL_FORMAT,
  EXIT_ACTION_FORMAT,
  EXIT_RECORD,
  GRANTS_FORMAT,
  HEAD_FORMAT,
  KEPT,
  LAUNCH_CONFIG,
  LENT,
  LOGIN_FORMAT,
  MANIFEST_FORMAT,
  PERSONAL_FORMAT,
  PLAN_FORMAT,
  PLUGINS_FORMAT,
  RECORDS_FORMAT,
  RELAY_FORMAT,
  SAVED_FORMAT,
  SEAL_FORMAT,
  SET_UP_FORMAT,
  SETTINGS_FORMAT,
  STATUS_FORMAT,
  SUMMARY_FORMAT,
  TOKEN_FORMAT,
  TOOL_FORMAT,
  TOOLS_FORMAT,
  TOTALS_FORMAT,
  TRUST,
  WATCH_FORMAT,
].map((format) => [format.name, format]);
const TOML_FORMATS = Object.entries({ config: CONFIG_FORMAT, workspace: WORKSPACE_FORMAT, role: ROLE_FORMAT });

const FIXTURES = `${import.meta.dir}/fixtures`;
const read = (path: string) => readFileSync(path, "utf8");

/** The fixtures of every version so far. The present one must be among them. */
function fixturesOf(name: string, { version }, extension: string): string[] {
  const stem = `${name.replaceAll(" ", "-")}.v`;
  const files = readdirSync(FIXTURES).filter((file) => file.startsWith(stem));
  expect(files).toContain(`${stem}${version}.${extension}`);
  return files.map((file) => `${FIXTURES}/${file}`);
}

test("every format that the source declares is listed here and in the manual", () => {
  const source = [...new Bun.Glob("src/**/*.ts").scanSync({ cwd: ROOT, absolute: true })].map(read).join("\n");
  const declared = [...source.matchAll(/(?:name: "([^"]+)",\s+)?version: \d+,\s+schema\b/g)].map(([, name]) => name);
  const names = JSON_FORMATS.map(([name]) => name);
  expect(declared.filter(Boolean).sort()).toEqual(names.sort());
  expect(declared).toHaveLength(names.length + TOML_FORMATS.length);
  const manual = read(`${ROOT}/docs/formats.md`).toLowerCase();
  expect(names.filter((name) => !manual.includes(`| ${name} `))).toEqual([]);
});

test.each(JSON_FORMATS)(
  "%s: each fixture opens whole, and a newer file is refused and left alone",
  async (name, format) => {
    await using sandbox = new Sandbox();
    for (const path of fixturesOf(name, format, "json")) {
      const { version: _, ...content } = JSON.parse(read(path));
      expect(readStored(path, format)).toMatchObject(content);

      const text = JSON.stringify({ ...content, version: format.version + 1 });
      const newer = sandbox.write("newer.json", text);
      const refusal = `A newer jackin wrote the ${name} ${newer}.`;
      expect(() => readStored(newer, format)).toThrow(refusal);
      expect(() => writeStored(newer, format, content)).toThrow(refusal);
      expect(read(newer)).toBe(text);
    }
  },
);

test.each(TOML_FORMATS)("%s: each fixture opens with no key ignored, and a newer file is refused", (name, format) => {
  for (const path of fixturesOf(name, format, "toml")) {
    const data = Bun.TOML.parse(read(path));
    expect(checkTable(data, format)).toEqual({ value: expect.anything(), ignored: [] });
    const { problems } = checkTable({ ...data, version: `v1alpha${format.version + 1}` }, format);
    expect(problems).toEqual([{ path: ["version"], message: expect.stringMatching(/upgrade/i) }]);
  }
});
