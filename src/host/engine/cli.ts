import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { JackinError } from "../../shared/errors.ts";
import { run } from "../../shared/process.ts";
import { cleanLine, cleanText } from "../../shared/text.ts";
import { redact } from "../../shared/trace.ts";
import { type BuildSite, OFFLINE, prepareAccess, UNTRUSTED } from "./build-access.ts";
import type { BuildOptions, Reporter } from "./engine.ts";
import { diskFull, isDiskFull } from "./failures.ts";
import type { Tool } from "./tool.ts";

// "Step 2/5 : RUN …" from the classic builder, "[1/2] STEP 2/5: RUN …" from Podman, "#7 [stage 2/5] RUN …" from BuildKit.
const STEP = /^(?:(?:Step|(?:\[[\d/]+\] )?STEP) (\d+)\/(\d+) ?:|#\d+ \[(?:\S+ +)? *(\d+)\/(\d+)\]) (.*)/;
const USUAL_FIXES = [
  {
    failure: UNTRUSTED,
    fix: "A server's certificate is not trusted. Name your company's authority in NODE_EXTRA_CA_CERTS; to pull images, the engine must trust it too.",
  },
  {
    failure: OFFLINE,
    fix: "The build could not reach the network. Check HTTPS_PROXY and the engine's own proxy, then try again.",
  },
];
const SHOWN_LINES = 20;

export function parseStep(line: string): { detail: string; fraction: number } | undefined {
  const step = STEP.exec(line);
  if (!step) return undefined;
  const fraction = (Number(step[1] ?? step[3]) - 1) / Number(step[2] ?? step[4]);
  return { detail: cleanLine((step[5] ?? "").replace(/\s+/g, " "), 60), fraction };
}

/** Gives the end of the output if the command failed. */
async function invoke(tool: Tool, args: string[], reporter: Reporter): Promise<string | undefined> {
  const decoder = new TextDecoder();
  let tail = "";
  const { code } = await run([...tool.argv, ...args], {
    env: tool.env,
    signal: reporter.signal,
    onOutput(chunk) {
      reporter.output(chunk);
      const fresh = tail.slice(tail.lastIndexOf("\n") + 1);
      const text = decoder.decode(chunk, { stream: true });
      tail = (tail + text).slice(-16384);
      for (const line of (fresh + text).split("\n").slice(0, -1)) {
        const step = parseStep(line);
        if (step) reporter.update(step.detail, step.fraction);
      }
    },
  });
  if (code === 0) return undefined;
  const detail = cleanText(redact(tail)).trimEnd().split("\n").slice(-SHOWN_LINES).join("\n");
  if (isDiskFull(detail)) throw diskFull(detail);
  return detail;
}

export async function buildImage(site: BuildSite, options: BuildOptions, reporter: Reporter): Promise<void> {
  using cleanup = new DisposableStack();
  const scratch = cleanup.adopt(mkdtempSync(join(tmpdir(), "jackin-build-")), (path) =>
    rmSync(path, { recursive: true }),
  );
  const access = await prepareAccess(options, site, scratch, cleanup);
  const pairs = (flag: string, values: Record<string, string> = {}): string[] =>
    Object.entries(values).map(([name, value]) => `${flag}=${name}=${value}`);
  const flags = [
    `--tag=${options.tag}`,
    "--force-rm",
    ...site.tool.buildFlags,
    ...access.flags,
    ...(access.dockerfile ? [`--file=${access.dockerfile}`] : []),
    ...(options.noCache ? ["--no-cache"] : []),
    ...pairs("--build-arg", options.args),
    ...pairs("--label", options.labels),
  ];
  const tool = { ...site.tool, env: { ...site.tool.env, ...access.env } };
  const detail = await invoke(tool, ["build", ...flags, "--", options.context], reporter);
  if (detail === undefined) return;
  const fix = [...access.lacks, ...USUAL_FIXES].find(({ failure }) => failure.test(detail))?.fix;
  throw new JackinError("build-failed", `The image ${options.tag} did not build.`, {
    detail,
    fix: fix ?? "Mend the step that failed, then try again.",
  });
}

export async function pullImage(tool: Tool, reference: string, reporter: Reporter): Promise<void> {
  const detail = await invoke(tool, ["pull", "--", reference], reporter);
  if (detail === undefined) return;
  throw new JackinError("pull-failed", `The image ${cleanLine(reference)} could not be pulled.`, {
    detail,
    fix: `Check its name, \`${tool.argv[0]} login\`, and the engine's own proxy and certificate settings.`,
  });
}
