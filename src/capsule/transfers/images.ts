import { chmodSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import {
  checkImageSize,
  type ImageFormat,
  imageFormat,
  notAnImage,
  SIGNATURE_BYTES,
} from "../../shared/affordances/images.ts";
import { JackinError } from "../../shared/errors.ts";
import { encodePaste } from "../../shared/input/encode.ts";
import type { Link } from "../../shared/protocol/link.ts";
import { type Delivery, ImageUpload, StageImage } from "../../shared/protocol/messages/images.ts";
import { receiveVerified } from "../../shared/protocol/transfer.ts";
import { count } from "../../shared/text.ts";
import type { Parts } from "../ui/parts.ts";
import type { Progress } from "./progress.ts";

interface Image {
  format: ImageFormat;
  delivery: Delivery;
  size: number;
}

/** Images from the host, kept in one folder for agents to read. */
export class Images {
  constructor(
    private readonly ui: Parts,
    private readonly progress: Progress,
    private readonly folder: string,
  ) {}

  serve(link: Link): void {
    link.handle(StageImage, async (image, bytes) => {
      await this.#stage({ ...image, size: bytes.length }, (file) => file.writeFile(bytes));
      return {};
    });
    link.accept(ImageUpload, async (image, stream) => {
      await this.#stage(image, (file) =>
        this.progress.track("Staging the image", stream, image.size, (options) =>
          receiveVerified(stream, (chunk) => file.writeFile(chunk), options),
        ),
      );
      stream.end();
    });
  }

  discardAll(): void {
    try {
      rmSync(this.folder, { recursive: true, force: true });
    } catch {
      // A pane can make it impossible to remove, which must not spoil the daemon's end.
    }
  }

  async #stage({ format, delivery, size }: Image, fill: (file: FileHandle) => Promise<void>): Promise<void> {
    const { desk, dialogs, modes, toasts } = this.ui;
    if (delivery === "replace" && (dialogs.top || modes.current?.paste)) {
      throw new JackinError("not-a-pane", "The paste is for a dialog.");
    }
    checkImageSize(size);
    // The path goes where the operator asked for it, even if the focus moves on meanwhile.
    const pane = dialogs.top ? undefined : desk.focused;
    const path = await this.#write(format, fill);
    const writable = pane !== undefined && !pane.exit;
    if (delivery !== "stage" && writable) {
      this.ui.viewport(pane).reset();
      pane.write(encodePaste(path, pane.modes));
    }
    const staged = `Image staged: ${path} (${count(size, "byte")})`;
    const click = (): void => this.ui.alerts.copy(path, "Path");
    if (delivery === "stage") toasts.show(`${staged}. Click to copy the path.`, { click });
    else if (writable) toasts.show(staged, { key: "image", ms: 4000 });
    else toasts.show(`${staged}, but not pasted: no pane could take it.`, { tone: "warning", click });
  }

  async #write(format: ImageFormat, fill: (file: FileHandle) => Promise<void>): Promise<string> {
    mkdirSync(this.folder, { recursive: true });
    chmodSync(this.folder, 0o700);
    const path = `${this.folder}/clipboard-${crypto.randomUUID().slice(-12)}.${format}`;
    const draft = `${path}.part`;
    try {
      await using file = await open(draft, "wx+", 0o600);
      await fill(file);
      const { buffer, bytesRead } = await file.read(Buffer.alloc(SIGNATURE_BYTES), 0, SIGNATURE_BYTES, 0);
      if (imageFormat(buffer.subarray(0, bytesRead)) !== format) throw notAnImage();
      renameSync(draft, path);
      return path;
    } finally {
      rmSync(draft, { force: true });
    }
  }
}
