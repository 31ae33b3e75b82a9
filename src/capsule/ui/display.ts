import type { Cancel, Clock } from "../../shared/clock.ts";
import type { Size } from "../../shared/compositor/geometry.ts";
import { Grid } from "../../shared/compositor/grid.ts";
import { type Cursor, Renderer } from "../../shared/compositor/renderer.ts";
import { type Theme, themeFor } from "../../shared/compositor/theme.ts";
import { Pointer, type PointerShape, Title } from "../../shared/protocol/messages/attach.ts";
import { KeyReleases } from "../../shared/protocol/messages/keyboard.ts";
import type { Client } from "../daemon/clients.ts";
import { Pacer } from "./pacer.ts";

/** Larger than any real window; it bounds the memory that a client can ask for. */
const LARGEST: Size = { cols: 1500, rows: 500 };

/** Draws on the grid and returns the cursor. Unless `all`, the grid still holds the last frame. */
export type Compose = (grid: Grid, all: boolean) => Cursor | undefined;

interface Output {
  readonly client: Client;
  readonly renderer: Renderer;
  readonly release: Cancel;
  title?: string;
  pointer: PointerShape;
  /** Unknown after the client may have reset its terminal. */
  releases: boolean | undefined;
}

/** The way to the operator's terminal: paced frames, the title and the pointer. */
export class Display {
  grid = new Grid(80, 24);
  theme: Theme = themeFor(undefined);
  readonly #pacer: Pacer;
  #output: Output | undefined;
  #everAttached = false;
  #stale = true;
  #skipped = false;
  #title = "";

  constructor(
    clock: Clock,
    private readonly compose: Compose,
  ) {
    this.#pacer = new Pacer(clock, () => this.#draw());
  }

  get client(): Client | undefined {
    return this.#output?.client;
  }

  attach(client: Client): void {
    this.detach();
    const { trueColour, underlineStyle, sync, hyperlinks } = client.capabilities;
    const renderer = new Renderer({ truecolor: trueColour, underlineStyles: underlineStyle, sync, hyperlinks });
    if (!this.#everAttached) renderer.forget("wipe");
    this.#everAttached = true;
    const release = client.link.drained.on(() => this.#skipped && this.#pacer.request(true));
    this.#output = { client, renderer, release, pointer: "default", releases: false };
    this.resize(client.size);
  }

  detach(): void {
    this.#output?.release();
    this.#output = undefined;
  }

  /** A dimension of 0, which a terminal that knows no size reports, stays as it is. */
  resize(size: Size): void {
    const cols = Math.min(size.cols || this.grid.cols, LARGEST.cols);
    const rows = Math.min(size.rows || this.grid.rows, LARGEST.rows);
    const same = cols === this.grid.cols && rows === this.grid.rows;
    if (!same) this.grid = new Grid(cols, rows);
    this.redraw(same ? "repaint" : "wipe");
  }

  redraw(how: "repaint" | "wipe"): void {
    this.#output?.renderer.forget(how);
    if (this.#output?.releases) this.#output.releases = undefined;
    this.noteInput();
    this.invalidate();
  }

  setBackground(background: number | undefined): void {
    this.theme = themeFor(background);
    this.invalidate();
  }

  setTitle(title: string): void {
    this.#title = title;
    this.invalidate();
  }

  setPointer(shape: PointerShape): void {
    const output = this.#output;
    if (!output?.client.capabilities.pointerShapes || output.pointer === shape) return;
    output.pointer = shape;
    output.client.link.emit(Pointer, { shape });
  }

  setKeyReleases(wanted: boolean): void {
    const output = this.#output;
    if (!output || output.releases === wanted) return;
    output.releases = wanted;
    output.client.link.emit(KeyReleases, { wanted });
  }

  /** The frames that answer it will not wait. */
  noteInput(): void {
    this.#pacer.noteInput();
  }

  /** Something other than a pane's own cells has changed. */
  invalidate(): void {
    this.#stale = true;
    this.refresh(true);
  }

  /** A pane in view has new output. */
  refresh(focused: boolean): void {
    if (this.#output) this.#pacer.request(focused);
  }

  #draw(): void {
    const output = this.#output;
    if (!output) return;
    const { link } = output.client;
    this.#skipped = link.behind;
    if (this.#skipped) return;
    const all = this.#stale;
    this.#stale = false;
    const frame = output.renderer.frame(this.grid, this.compose(this.grid, all));
    if (frame) link.sendTerminal(frame);
    if (output.title !== this.#title) link.emit(Title, { text: this.#title });
    output.title = this.#title;
  }
}
