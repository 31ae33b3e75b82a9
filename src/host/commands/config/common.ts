import { print, warn } from "../../../shared/cli/output.ts";
import { cleanLine, columns } from "../../../shared/text.ts";
import { type Config, loadConfig } from "../../config/load.ts";
import type { Place } from "../../config/mounts.ts";
import { type Paths, resolvePaths } from "../../system/paths.ts";

export function here(): { paths: Paths; place: Place } {
  const paths = resolvePaths();
  return { paths, place: { cwd: process.cwd(), home: paths.userHome } };
}

export async function openConfig(): Promise<{ paths: Paths; place: Place; config: Config }> {
  const context = here();
  return { ...context, config: await loadConfig(context.paths, warn) };
}

export function printTable(header: string[], rows: string[][], whenEmpty: string): void {
  print(rows.length === 0 ? whenEmpty : columns([header, ...rows.map((row) => row.map((cell) => cleanLine(cell)))]));
}
