import { expect, test } from "bun:test";
import { readFileSync, symlinkSync } from "node:fs";
import { loadConfig } from "../../../src/host/config/load.ts";
import { copiedPatterns } from "../../../src/host/devcontainer/context.ts";
import { resolveRole } from "../../../src/host/roles/role.ts";
import { ensureTrusted } from "../../../src/host/roles/trust.ts";
import { resolvePaths } from "../../../src/host/system/paths.ts";
import { Sandbox } from "../../support/sandbox.ts";

const JSON_FILE = ".devcontainer/devcontainer.json";

function project(files: Record<string, string | object>) {
  const sandbox = new Sandbox();
  const paths = resolvePaths(sandbox.env);
  const warnings: string[] = [];
  for (const [path, content] of Object.entries(files)) {
    sandbox.write(`project/${path}`, typeof content === "string" ? content : JSON.stringify(content));
  }
  const stage = { signal: new AbortController().signal, update() {}, warn: (text) => warnings.push(text) };
  const resolve = async (selector = "devcontainer", named = false) => {
    const config = await loadConfig(paths, stage.warn);
    return resolveRole({
      paths,
      config,
      selector,
      named,
      stage,
      project: { directory: sandbox.project, workdir: "/w/shop" },
    });
  };
  return Object.assign(sandbox, { paths, warnings, resolve });
}

test("finds what a Dockerfile copies", () => {
  const dockerfile = `FROM a\r\ncopy --chown=1:1 one \\\r\n # note\r\n two/*.txt /to\r\nADD ["a b", "/to"]\nADD https://example.test/x /x
COPY --from=a three /to\nRUN --mount=type=cache,target=/c --mount=source=four,target=/f make\nCOPY $FIVE /to\n# COPY six /to`;
  expect(copiedPatterns(dockerfile)).toEqual(["one", "two/*.txt", "a b", "four", "."]);
});

test("the build gets only what is copied, not ignored and not linked", async () => {
  await using box = project({
    [JSON_FILE]: { build: { dockerfile: "Dockerfile", context: ".." } },
    ".devcontainer/Dockerfile": "FROM a\nCOPY ./lib *.lock /to/",
    ".dockerignore": "**/node_modules\nlib/*.md\n!lib/README.md",
    ...Object.fromEntries(
      ["a.lock", "src/a.lock", "lib/a", "lib/b.md", "lib/README.md", "lib/node_modules/c"].map((path) => [path, ""]),
    ),
  });
  symlinkSync(`${box.home}/.gitconfig`, `${box.project}/lib/link`);
  const { local } = await box.resolve();
  expect(Object.keys(local.contents)).toEqual([
    ".devcontainer/Dockerfile",
    JSON_FILE,
    ".dockerignore",
    "a.lock",
    "lib/README.md",
    "lib/a",
  ]);
});

test.each([
  [{ build: { dockerfile: "../../home/.gitconfig" } }, "not a relative path inside the project"],
  [{ build: { dockerfile: "Dockerfile", context: "../.." } }, "not a relative path inside the project"],
  [{ build: { dockerfile: "Dockerfile", context: "/" } }, "not a relative path inside the project"],
  [{ build: { dockerfile: "Dockerfile", context: "out" } }, "not a plain folder"],
  [{ build: { dockerfile: "out/.gitconfig" } }, "through a link"],
  [{ image: "a\nRUN b" }, "which is not a name"],
  [{ image: 7 }, "wrong at image"],
  [{ dockerComposeFile: "compose.yml" }, "uses Docker Compose"],
  ['{"image": ', "is not JSON"],
])("refuses %j", async (settings, message) => {
  await using box = project({ [JSON_FILE]: settings, ".devcontainer/Dockerfile": "FROM a" });
  symlinkSync(box.home, `${box.project}/.devcontainer/out`);
  await expect(box.resolve()).rejects.toThrow(message);
});

test("takes the image, variables and commands, and names what it ignores", async () => {
  const variable = (name) => `\${${name}}`;
  await using box = project({
    ".devcontainer.json": {
      image: "node:22",
      containerEnv: {
        A: variable("containerWorkspaceFolder"),
        B: variable("localEnv:HOME"),
        LD_PRELOAD: "x",
        C: "1\nRUN x",
      },
      postCreateCommand: { first: "a && b", second: ["c", variable("localWorkspaceFolderBasename")] },
      runArgs: ["--privileged"],
      mounts: [],
    },
  });
  expect((await box.resolve()).recipe).toEqual({
    dockerfile: 'FROM node:22\nENV A="/w/shop"\nENV B=""\n',
    args: {},
    setup: [
      ["/bin/sh", "-c", "a && b"],
      ["c", "shop"],
    ],
  });
  expect(box.warnings).toEqual([
    `.devcontainer.json: jackin ignores runArgs, ${variable("localEnv:HOME")}, the variable LD_PRELOAD, the variable C.`,
  ]);
});

test("a folder is trusted when named, and afterwards only as it then was", async () => {
  await using box = project({ "role/jackin.role.toml": 'dockerfile = "Dockerfile"', "role/Dockerfile": "FROM a" });
  const selector = `${box.project}/role`;
  expect((await box.resolve(selector)).trusted).toBe(false);
  const named = await box.resolve(selector, true);
  await ensureTrusted(named, box.paths);
  expect((await box.resolve(selector)).trusted).toBe(true);
  box.write("project/role/Dockerfile", "FROM b");
  expect((await box.resolve(selector)).trusted).toBe(false);
  expect(readFileSync(`${named.folder}/Dockerfile`, "utf8")).toBe("FROM a");
});
