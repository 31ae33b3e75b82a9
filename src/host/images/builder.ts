import { rmSync } from "node:fs";
import { join } from "node:path";
import { acquireLock } from "../../shared/lock.ts";
import type { BuildOptions, Engine, Reporter } from "../engine/engine.ts";
import { LABEL } from "../engine/spec.ts";
import type { Paths } from "../system/paths.ts";
import { type Files, type Recipe, writeFiles } from "./recipe.ts";

const WAIT_MS = 6 * 60 * 60_000;

/** Writes `files` to a scratch folder, and builds what `options` says of that folder. */
export type Build = (files: Files, options?: (folder: string) => Partial<BuildOptions>) => Promise<void>;

/** Makes each image once, however many launches want it at the same moment. */
export class Builder {
  constructor(
    readonly engine: Engine,
    private readonly paths: Paths,
    readonly reporter: Reporter,
  ) {}

  /** Calls `make` if the image is missing, or `force` is set. */
  async ensure(tag: string, make: (build: Build) => Promise<void>, force = false): Promise<void> {
    const { engine, reporter } = this;
    if (!force && (await engine.inspectImage(tag))) return;
    const folder = join(this.paths.cache, "builds", tag.replace(":", "-"));
    const onWait = (): void => reporter.update("waiting for another launch's build");
    using _lock = await acquireLock(`${folder}.lock`, { timeoutMs: WAIT_MS, signal: reporter.signal, onWait });
    try {
      if (!force && (await engine.inspectImage(tag))) return;
      await make((files, options) => {
        rmSync(folder, { recursive: true, force: true });
        writeFiles(folder, files);
        return engine.buildImage({ tag, context: folder, ...options?.(folder) }, reporter);
      });
    } finally {
      for (const path of [folder, `${folder}.lock`]) rmSync(path, { recursive: true, force: true });
    }
  }

  /** With `afresh` it is built again, without the engine's cache. */
  async embedded({ tag, kind, files }: Recipe, afresh = false): Promise<string> {
    const make = (build: Build): Promise<void> => {
      this.reporter.update(`building the ${kind} image, which takes a few minutes once`);
      return build(files, () => ({ labels: { [LABEL.image]: kind }, noCache: afresh }));
    };
    await this.ensure(tag, make, afresh);
    return tag;
  }
}
