import { accessSync, constants, existsSync, statfsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { Paths } from "../system/paths.ts";
import type { Finding } from "./check.ts";

const GIB = 1024 ** 3;

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

/** Whether `folder` can be written, or made when it is first needed. */
export function writable(folder: string, variable: string): Finding {
  const existing = nearestExisting(folder);
  const hint = `Mend ${existing}, or point ${variable} at a folder of your own.`;
  if (!statSync(existing).isDirectory()) return { status: "fail", message: `${existing} is not a folder.`, hint };
  try {
    accessSync(existing, constants.W_OK | constants.X_OK);
  } catch {
    return { status: "fail", message: `${existing} is not writable.`, hint };
  }
  return {
    status: "ok",
    message: existing === folder ? `${folder} is writable.` : `${folder} will be made on first use.`,
  };
}

export function diskSpace({ root }: Paths): Finding {
  const { bavail, bsize } = statfsSync(nearestExisting(root));
  const free = bavail * bsize;
  const amount = free < GIB ? `${Math.floor(free / 1024 ** 2)} MiB` : `${(free / GIB).toFixed(1)} GiB`;
  return free >= GIB
    ? { status: "ok", message: `${amount} free for ${root}.` }
    : {
        status: "fail",
        message: `The disk of ${root} has only ${amount} free.`,
        hint: "Free up to 1 GiB; see `jackin prune --help`.",
      };
}
