import * as v from "valibot";
import { CONTAINER } from "../../shared/container/paths.ts";
import { codeOf, JackinError } from "../../shared/errors.ts";
import { jsonText } from "../../shared/json.ts";
import { cleanLine } from "../../shared/text.ts";
import { type BundleKind, CheckoutReport, type Inspection, NO_GIT_STATUS } from "../../shared/work/report.ts";
import type { Engine, Output } from "../engine/engine.ts";
import { type ContainerSpec, LABEL } from "../engine/spec.ts";
import { capsuleCommand } from "../images/capsule.ts";
import type { Paths } from "../system/paths.ts";
import { type Checkout, planMount } from "./records.ts";
import type { WorkSite } from "./site.ts";

const MAX_BYTES = 2 ** 30;
const TIMEOUT_MS = 5 * 60_000;

function failure(reason: string): JackinError {
  return new JackinError("work-unreadable", reason);
}

/** The built-in role's, for an instance whose own image has no Git or has been removed. */
async function spareImage(engine: Engine, paths: Paths): Promise<string> {
  const [{ withProgress }, { loadConfig }, { ensureImage }, { resolveRole }, { DEFAULT_ROLE }] = await Promise.all([
    import("../cockpit/progress.ts"),
    import("../config/load.ts"),
    import("../images/image.ts"),
    import("../roles/role.ts"),
    import("../roles/source.ts"),
  ]);
  const config = await loadConfig(paths, () => undefined);
  const { tag } = await withProgress({ title: "Reading a checkout", plain: true }, (progress) =>
    progress.stage("image with Git", async (stage) => {
      const role = await resolveRole({ paths, config: { ...config, roles: {} }, selector: DEFAULT_ROLE, stage });
      return ensureImage({ engine, paths, role }, stage);
    }),
  );
  return tag;
}

/** Runs a command in a container that has no network and only the given mounts. */
export async function runThrowaway(site: WorkSite, spec: Omit<ContainerSpec, "name" | "image">): Promise<Output> {
  const { engine, runtime } = site;
  if (!engine) throw failure("the container engine is not reachable");
  if (!runtime) throw failure("the instance has no image");
  const labels = { [LABEL.instance]: site.id, [LABEL.kind]: "helper" };
  const runIn = (image: string): Promise<Output> =>
    engine.runContainer(
      {
        ...spec,
        name: `jk-${site.id}-work-${crypto.randomUUID().slice(0, 8)}`,
        labels,
        image,
        workdir: "/",
        limits: { pids: 512 },
      },
      { maxBytes: MAX_BYTES, signal: AbortSignal.timeout(TIMEOUT_MS) },
    );
  const output = await runIn(runtime.image).catch((error) =>
    codeOf(error) === "not-found" ? undefined : Promise.reject(error),
  );
  return output && output.code !== NO_GIT_STATUS ? output : runIn(await spareImage(engine, site.paths));
}

function parse({ code, stdout, stderr }: Output): Inspection {
  if (code !== 0) throw failure(cleanLine(stderr, 300) || `the check ended with status ${code}`);
  let offset = stdout.indexOf("\n") + 1;
  const parsed = v.safeParse(jsonText(CheckoutReport), stdout.toString("utf8", 0, offset));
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
  const command = capsuleCommand("work", dst, "--bundle", bundle);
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
        { kind: "tmpfs", target: CONTAINER.run, owner: user },
      ],
      security: { capabilities: [], readonlyRoot: true },
    }),
  );
}
