import { statSync } from "node:fs";
import { JackinError } from "../../shared/errors.ts";

export function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export function currentDirectory(): string {
  const cwd = process.cwd();
  if (isDirectory(cwd)) return cwd;
  throw new JackinError("no-directory", "The current directory no longer exists.", { fix: "Change to one that does." });
}
