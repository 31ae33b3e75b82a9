import type { Manifest } from "../instances/manifest.ts";
import { diffWork, type MountDiff } from "../isolation/merge/diff.ts";
import { type MergeResult, mergeWork } from "../isolation/merge/merge.ts";
import type { MergeOptions } from "../isolation/merge/plan.ts";
import { type Host, siteOf } from "./host.ts";

// Both try the live container first, and fall back on a throwaway one.

export function diffInstance(host: Host, instance: Manifest, options: { patch: boolean }): Promise<MountDiff[]> {
  return diffWork(siteOf(host, instance, true), options);
}

export async function mergeInstance(host: Host, instance: Manifest, options: MergeOptions): Promise<MergeResult[]> {
  // No cleanup may take the checkout away meanwhile.
  using _lock = await host.store.lock(instance.id);
  return await mergeWork(siteOf(host, instance, true), options);
}
