import { edenGC } from "bun:jsc";
import { read } from "node:fs";
import { promisify } from "node:util";
import { note } from "../../shared/cli/output.ts";
import { codeOf } from "../../shared/errors.ts";
import { check } from "../../shared/protocol/frame.ts";
import { type Afterwards, ExportFile } from "../../shared/protocol/messages/exports.ts";
import { Done } from "../../shared/protocol/messages/host.ts";
import { sendVerified } from "../../shared/protocol/transfer.ts";
import { cleanLine } from "../../shared/text.ts";
import { hostLink, withNotice } from "../links/host.ts";
import type { Pane } from "../panes/pane.ts";
import type { Parts } from "../ui/parts.ts";
import type { ExportRoots, Source } from "./export-source.ts";
import type { Progress } from "./progress.ts";

const CHUNK = 256 * 1024;
const readAt = promisify(read);

/** No more than the size that was checked, so a file that grows is sent as it was then. */
async function* chunksOf({ fd, size }: Source): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafe(CHUNK);
  for (let position = 0; position < size; ) {
    const { bytesRead } = await readAt(fd, buffer, 0, Math.min(CHUNK, size - position), position);
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

/** Sends files to the host. A path that a pane shows is relative to that pane's folder first, then to the workspace. */
export class Exports {
  constructor(
    private readonly ui: Parts,
    private readonly progress: Progress,
    private readonly roots: ExportRoots,
  ) {}

  /** Why that cannot be exported, if it cannot. */
  problem(path: string, shownIn?: Pane): unknown {
    try {
      using _source = this.#open(path, shownIn);
      return undefined;
    } catch (error) {
      return error;
    }
  }

  /** Whether it is a regular file inside the roots, of whatever size. */
  isFile(path: string, shownIn: Pane): boolean {
    const problem = this.problem(path, shownIn);
    return problem === undefined || codeOf(problem) === "oversize";
  }

  /** Call it straight from the operator's key or click. It shows how it went, and never rejects. */
  send(path: string, afterwards: Afterwards, shownIn?: Pane): Promise<void> {
    return withNotice(this.ui, async () => {
      const link = hostLink(this.ui);
      using source = this.#open(path, shownIn);
      const { name, size, category } = source;
      const label = cleanLine(name, 60);
      note(`export: ${category} ${label} ${size}`);
      const stream = link.open(ExportFile, { name, size, afterwards });
      const trailer = await this.progress.track(`Exporting ${label}`, stream, size, (options) =>
        // A full collection would walk every pane's history, and hold up the keys.
        sendVerified(stream, chunksOf(source), { ...options, collect: edenGC }),
      );
      return check(Done, trailer, "the end of an export");
    });
  }

  #open(path: string, shownIn: Pane | undefined): Source {
    const { workdir } = this.ui.instance;
    const bases = shownIn ? [shownIn.cwd(), workdir] : [workdir, this.ui.desk.focused?.cwd() ?? workdir];
    return this.roots.open(path, [...new Set(bases)]);
  }
}
