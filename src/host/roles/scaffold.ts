import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { AGENT_NAMES } from "../../shared/agents/registry.ts";
import { JackinError } from "../../shared/errors.ts";
import { MANIFEST_FILE, MANIFEST_FORMAT } from "./manifest.ts";

function manifest(title: string): string {
  return `version = "v1alpha${MANIFEST_FORMAT.version}"
dockerfile = "Dockerfile"
agents = [${AGENT_NAMES.map((agent) => `"${agent}"`).join(", ")}]

[identity]
name = "${title}"

${AGENT_NAMES.map((agent) => `[${agent}]\n`).join("")}
# Scripts that run in the container before an agent starts.
# [hooks]
# setup_once = "hooks/setup-once.sh"

# A value to ask for at launch.
# [env.REGION]
# interactive = true
# options = ["eu", "us"]
`;
}

const DOCKERFILE = `FROM projectjackin/construct:trixie

# Add the role's tools here; jackin adds the agents. System packages need root:
# USER root
# RUN apt-get update && apt-get install -y --no-install-recommends postgresql-client
# USER agent
`;

const WORKFLOW = `name: Validate
on: [push, pull_request]
permissions:
  contents: read
jobs:
  validate:
    # Runs once the repository variable JACKIN_URL holds the address of a Linux x64 jackin executable.
    if: vars.JACKIN_URL != ''
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: |
          curl -fsSL "$JACKIN_URL" -o "$RUNNER_TEMP/jackin"
          chmod +x "$RUNNER_TEMP/jackin"
          "$RUNNER_TEMP/jackin" role validate
        env:
          JACKIN_URL: \${{ vars.JACKIN_URL }}
`;

function readme(title: string): string {
  return `# ${title}

A role for jackin. \`Dockerfile\` holds its tools, and \`${MANIFEST_FILE}\` its agents, hooks and questions.

\`\`\`sh
jackin role validate         # check it
jackin load . ~/my-project   # try it on a project
\`\`\`

Once it is on GitHub as \`OWNER/jackin-NAME\`, others load it with \`jackin load OWNER/NAME .\`.
`;
}

/** Writes a role that validates and launches as it is. It overwrites nothing. */
export function writeScaffold(folder: string, selector: string): void {
  if (existsSync(folder) && readdirSync(folder).length > 0) {
    throw new JackinError("role-exists", `${folder} already exists.`, { fix: "Choose another name or folder." });
  }
  const words = basename(selector).split("-");
  const title = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join(" ");
  const files = {
    [MANIFEST_FILE]: manifest(title),
    Dockerfile: DOCKERFILE,
    "README.md": readme(title),
    ".gitignore": ".DS_Store\n.env\n",
    ".dockerignore": ".git\n.github\n.env\n",
    "renovate.json": `${JSON.stringify({ extends: ["config:recommended"] }, null, 2)}\n`,
    ".github/workflows/validate.yml": WORKFLOW,
  };
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, { flag: "wx" });
  }
}
