import * as v from "valibot";
import { CONTAINER } from "../../shared/container-paths.ts";
import { JackinError } from "../../shared/errors.ts";
import { cleanLine } from "../../shared/text.ts";
import { type BundleKind, CheckoutReport, type Inspection } from "../../shared/work/report.ts";
import type { Output } from "../engine/engine.ts";
import { type ContainerSpec, LABEL } from "../engine/spec.ts";
import { type Checkout, planMount } from "./records.ts";
import type { WorkSite } from "./site.ts";

const MAX_BYTES = 2 ** 30;
const TIMEOUT_MS = 5 * 60_000;

function failure(reason: string): JackinError {
  return new JackinError("work-unreadable", reason);
}

/** Runs a command in a container of the instance's image that has no network and only the given mounts. */
export function runThrowaway(site: WorkSite, spec: Omit<ContainerSpec, "name" | "image">): Promise<Output> {
  if (!site.engine) throw failure("the container engine is not reachable");
  if (!site.runtime) throw failure("the instance has no image");
  const name = `jk-${site.id}-work-${crypto.randomUUID().slice(0, 8)}`;
  const labels = { [LABEL.instance]: site.id, [LABEL.kind]: "helper" };
  return site.engine.runContainer(
    { ...spec, name, labels, image: site.runtime.image, workdir: "/", limits: { pids: 512 } },
    { maxBytes: MAX_BYTES, signal: AbortSignal.timeout(TIMEOUT_MS) },
  );
}

function parse({ code, stdout, stderr }: Output): Inspection {
  if (code !== 0) throw failure(cleanLine(stderr, 300) || `the check ended with status ${code}`);
  let offset = stdout.indexOf("\n") + 1;
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), CheckoutReport), stdout.toString("utf8", 0, offset));
  if (!parsed.success) throw failure("the container's report is malformed");
  const bundles = parsed.output.repositories.map(({ bundleBytes }) => {
    offset += bundleBytes;
    return stdout.subarray(offset - bundleBytes, offset);
  });
  if (offset !== stdout.length) throw failure("the container's report is incomplete");
  return { report: parsed.output, bundles };
}

/** Has the capsule read a checkout. Only its report and bundles reach the host. */
export async function probe(site: WorkSite, { dst, folder }: Checkout, bundle: BundleKind): Promise<Inspection> {
  const command = [CONTAINER.capsule, "work", dst, "--bundle", bundle];
  const user = site.runtime ? { uid: site.runtime.uid, gid: site.runtime.gid } : undefined;
  if (site.running && site.engine) {
    const options = { command, user, workdir: "/", maxBytes: MAX_BYTES, signal: AbortSignal.timeout(TIMEOUT_MS) };
    // It may have stopped or been paused meanwhile; the throwaway works either way.
    const live = await site.engine.run(site.container, options).catch(() => undefined);
    if (live?.code === 0) return parse(live);
  }
  return parse(
    await runThrowaway(site, {
      command,
      user,
      env: { TMPDIR: CONTAINER.run },
      mounts: [
        { kind: "bind", source: folder, target: dst, readonly: true },
        planMount(site),
        { kind: "tmpfs", target: CONTAINER.run },
      ],
      security: { capabilities: [], readonlyRoot: true },
    }),
  );
}
