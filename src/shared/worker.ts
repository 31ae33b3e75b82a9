/**
 * The absolute URL of a `*.worker.ts` entry point, given its path below `src/` without the extension.
 * A relative URL would fall back to the working directory, which an agent can write.
 */
export function workerUrl(name: string): string {
  return Bun.isStandaloneExecutable ? `file:///$bunfs/root/${name}.js` : new URL(`../${name}.ts`, import.meta.url).href;
}
