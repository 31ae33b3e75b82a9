import { JackinError } from "../../shared/errors.ts";
import { run } from "../../shared/process.ts";
import { cleanLine, cleanText } from "../../shared/text.ts";
import { redact } from "../../shared/trace.ts";
import type { Endpoint } from "./endpoint.ts";
import type { BuildOptions, Reporter } from "./engine.ts";
import { diskFull, isDiskFull } from "./failures.ts";

// "Step 2/5 : RUN …" from the classic builder, "#7 [stage 2/5] RUN …" from BuildKit.
const STEP = /^(?:Step (\d+)\/(\d+) :|#\d+ \[(?:\S+ +)? *(\d+)\/(\d+)\]) (.*)/;
const OFFLINE = /temporary failure resolving|could not resolve|no such host|dial tcp|i\/o timeout/i;
const SHOWN_LINES = 20;

export function parseStep(line: string): { detail: string; fraction: number } | undefined {
  const step = STEP.exec(line);
  if (!step) return undefined;
  const fraction = (Number(step[1] ?? step[3]) - 1) / Number(step[2] ?? step[4]);
  return { detail: cleanLine((step[5] ?? "").replace(/\s+/g, " "), 60), fraction };
}

/** Gives the end of the output if the command failed. */
async function docker(endpoint: Endpoint, args: string[], reporter: Reporter): Promise<string | undefined> {
  const decoder = new TextDecoder();
  let tail = "";
  const { code } = await run(["docker", ...args], {
    env: {
      ...(endpoint.context ? {} : { DOCKER_HOST: endpoint.address, DOCKER_CONTEXT: undefined }),
      // Images must be for the engine's own platform, and built by the builder that sees its images.
      DOCKER_DEFAULT_PLATFORM: undefined,
      BUILDX_BUILDER: undefined,
      BUILDKIT_PROGRESS: "plain",
      BUILDX_NO_DEFAULT_ATTESTATIONS: "1",
      DOCKER_CLI_HINTS: "false",
    },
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

export async function buildImage(endpoint: Endpoint, options: BuildOptions, reporter: Reporter): Promise<void> {
  const pairs = (flag: string, values: Record<string, string> = {}): string[] =>
    Object.entries(values).map(([name, value]) => `${flag}=${name}=${value}`);
  const flags = [
    `--tag=${options.tag}`,
    "--force-rm",
    ...(options.dockerfile ? [`--file=${options.dockerfile}`] : []),
    ...(options.noCache ? ["--no-cache"] : []),
    ...pairs("--build-arg", options.args),
    ...pairs("--label", options.labels),
  ];
  const detail = await docker(endpoint, ["build", ...flags, "--", options.context], reporter);
  if (detail === undefined) return;
  throw new JackinError("build-failed", `The image ${options.tag} did not build.`, {
    detail,
    fix: OFFLINE.test(detail)
      ? "The build could not reach the network. Check the engine's connection and proxy, then try again."
      : "Mend the step that failed, then try again.",
  });
}

export async function pullImage(endpoint: Endpoint, reference: string, reporter: Reporter): Promise<void> {
  const detail = await docker(endpoint, ["pull", "--", reference], reporter);
  if (detail === undefined) return;
  throw new JackinError("pull-failed", `The image ${cleanLine(reference)} could not be pulled.`, {
    detail,
    fix: "Check its name, the network and `docker login`.",
  });
}
