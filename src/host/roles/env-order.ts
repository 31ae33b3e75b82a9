import type { Problem } from "../config/toml.ts";

export interface EnvDeclaration {
  default?: string | undefined;
  interactive: boolean;
  skippable: boolean;
  prompt?: string | undefined;
  options: string[];
  depends_on: string[];
}

type Declarations = Record<string, EnvDeclaration>;

const REFERENCE = /\$\{env\.([^}]*)\}/g;

/** Replaces each `${env.NAME}` once; what it puts in is not expanded again. */
export function interpolate(template: string, values: Record<string, string>): string {
  return template.replace(REFERENCE, (whole, name: string) => values[name] ?? whole);
}

/** Dependencies first, ties by name. Names that wait on a cycle are left out. */
export function envOrder(declarations: Declarations): string[] {
  const waiting = new Set(Object.keys(declarations).sort());
  const order: string[] = [];
  for (;;) {
    const ready = waiting.values().find((name) => !declarations[name]?.depends_on.some((other) => waiting.has(other)));
    if (ready === undefined) return order;
    waiting.delete(ready);
    order.push(ready);
  }
}

const MAX_VARIABLES = 1000;

export function envProblems(declarations: Declarations): Problem[] {
  const entries = Object.entries(declarations);
  if (entries.length > MAX_VARIABLES) return [{ path: ["env"], message: `has more than ${MAX_VARIABLES} variables` }];
  const ordered = new Set(envOrder(declarations));
  return entries.flatMap(([name, declared]) => {
    const problems: Problem[] = [];
    const report = (key: string, message: string): number => problems.push({ path: ["env", name, key], message });
    if (!declared.interactive && declared.default === undefined)
      report("default", "is required unless interactive = true");
    if (!declared.interactive && declared.options.length > 0) report("options", "needs interactive = true");
    if (declared.options.some((option) => option.includes("${env."))) report("options", "cannot use ${env.NAME}");
    if (!ordered.has(name)) report("depends_on", "leads into a cycle");
    for (const other of declared.depends_on) {
      if (!Object.hasOwn(declarations, other)) report("depends_on", `names env.${other}, which is not declared`);
    }
    for (const key of ["prompt", "default"] as const) {
      for (const [reference, other = ""] of declared[key]?.matchAll(REFERENCE) ?? []) {
        if (!declared.depends_on.includes(other))
          report(key, `uses ${reference}, so depends_on must list "env.${other}"`);
      }
    }
    return problems;
  });
}
