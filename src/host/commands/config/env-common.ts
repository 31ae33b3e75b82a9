import * as v from "valibot";
import { print, printJson } from "../../../shared/cli/output.ts";
import { usageError } from "../../../shared/errors.ts";
import { readOnePassword } from "../../config/env.ts";
import { type EnvMap, EnvName, type EnvValue } from "../../config/env-schema.ts";
import { parseRoleSelector } from "../../config/selector.ts";
import { here, printTable } from "./common.ts";

// What `config env` and `workspace env` share.

export const keyArgument = { help: "The variable's name", required: true } as const;
export const valueArgument = {
  help: "Text, '$NAME' for a host variable, or op://vault/item/field for 1Password",
  required: true,
} as const;
export const roleFlag = { value: "ROLE", help: "Only for this role" } as const;
export const commentFlag = { value: "TEXT", help: "A comment to write beside the key" } as const;

export function selectorOf(role: string | undefined): string | undefined {
  return role === undefined ? undefined : parseRoleSelector(role, here().place);
}

export function envPath(role: string | undefined, key: string): string[] {
  return [...(role === undefined ? [] : ["roles", role]), "env", key.trim()];
}

/** A 1Password reference is read once, so that a mistake shows now; the secret itself is never stored. */
export async function storedValue(key: string, typed: string): Promise<EnvValue> {
  const name = v.safeParse(EnvName, key, { abortPipeEarly: true });
  if (!name.success) throw usageError(`"${key}" ${name.issues[0].message}.`, "Choose another name.");
  const op = typed.trim();
  if (!op.startsWith("op://")) return typed;
  await readOnePassword({ op });
  return { op, path: op.slice("op://".length) };
}

export function printUnset(key: string, removed: boolean): void {
  print(removed ? `Removed ${key.trim()}.` : `${key.trim()} not set.`);
}

export function printEnv(env: EnvMap | undefined, format: string | undefined): void {
  const data = Object.entries(env ?? {})
    .map(([key, value]) => ({ key, value: typeof value === "string" ? value : "op" in value ? value.op : value.value }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  if (format === "json") printJson({ data });
  else
    printTable(
      ["Key", "Value"],
      data.map(({ key, value }) => [key, value]),
      "No env vars set.",
    );
}
