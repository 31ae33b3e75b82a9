import { mkdirSync } from "node:fs";
import * as v from "valibot";
import { readStored, writeStored } from "../../shared/files.ts";
import { withLock } from "../../shared/lock.ts";
import { CheckoutPlan, ObjectId, PLAN_FILE, PLAN_FOLDER, PLAN_FORMAT } from "../../shared/work/report.ts";
import type { Mount } from "../engine/spec.ts";
import { nameFor, type Site, workPath } from "./site.ts";

const Checkout = v.object({
  ...CheckoutPlan.entries,
  src: v.string(),
  mode: v.picklist(["clone", "worktree"]),
  /** The private repository on the host. The container writes it, so the host runs no Git there. */
  folder: v.string(),
  /** What it started on; null for a detached HEAD. */
  branch: v.nullable(v.string()),
  /** Where jackin last put the host's scratch branch. */
  fetched: v.nullable(ObjectId),
  /** What the last `jackin merge` took, and the commit that it left on the host. */
  lastMerge: v.optional(v.object({ snapshot: ObjectId, commit: ObjectId })),
});
export type Checkout = v.InferOutput<typeof Checkout>;

export const RECORDS_FORMAT = {
  name: "record of isolated mounts",
  version: 1,
  schema: v.object({ checkouts: v.array(Checkout), shared: v.array(v.string()) }),
};
type Records = v.InferOutput<typeof RECORDS_FORMAT.schema>;

function readRecords(site: Site): Records {
  const records = readStored(workPath(site, "records.json"), RECORDS_FORMAT) ?? { checkouts: [], shared: [] };
  // The jackin home may have moved since.
  for (const checkout of records.checkouts) checkout.folder = workPath(site, "checkouts", nameFor(checkout.dst));
  return records;
}

export function readCheckouts(site: Site): Checkout[] {
  return readRecords(site).checkouts;
}

/** Changes the records, and the part of them that the container sees. */
export function updateRecords(site: Site, change: (records: Records) => Partial<Records>): Promise<void> {
  return withLock(workPath(site, "records.lock"), () => {
    const before = readRecords(site);
    const records = { ...before, ...change(before) };
    writeStored(workPath(site, "records.json"), RECORDS_FORMAT, records);
    mkdirSync(workPath(site, "plan"), { recursive: true, mode: 0o755 });
    writeStored(workPath(site, "plan", PLAN_FILE), PLAN_FORMAT, v.parse(PLAN_FORMAT.schema, records), {
      mode: 0o644,
      durable: false,
    });
  });
}

export function amendCheckout(site: Site, { dst }: Checkout, change: Partial<Checkout>): Promise<void> {
  return updateRecords(site, ({ checkouts }) => ({
    checkouts: checkouts.map((checkout) => (checkout.dst === dst ? { ...checkout, ...change } : checkout)),
  }));
}

export function planMount(site: Site): Mount {
  return { kind: "bind", source: workPath(site, "plan"), target: PLAN_FOLDER, readonly: true };
}
