import type { Hint } from "../../../shared/compositor/widgets/hints.ts";
import { PasteBuffer } from "../../../shared/compositor/widgets/paste-buffer.ts";
import { encodeInput } from "../../../shared/input/encode.ts";
import type { InputModes, KeyEvent, PasteEvent, UnknownEvent } from "../../../shared/input/events.ts";
import { type Chord, matchesKey } from "../../../shared/input/keys.ts";
import type { Pane } from "../../panes/pane.ts";
import { chordsOf, keyLabel } from "../actions/keys.ts";
import type { Parts } from "../parts.ts";
import type { Mode } from "./mode.ts";

/**
 * How much of a paste may wait for a slow program. Up to here the operator can go on in other panes; beyond it,
 * the client is held back until the program has caught up.
 */
const MOST_QUEUED = 64 * 1024 * 1024;

/** Routes keys and pastes: to a dialog, to a mode, to an action, or else to the focused pane. */
export class Keyboard {
  readonly #buffer = new PasteBuffer();
  readonly #queued = new WeakMap<Pane, number>();
  /** All of a paste goes where its start went. */
  #pasteTo: ((event: PasteEvent) => void) | undefined;
  #prefixMode: Mode | undefined;

  constructor(private readonly ui: Parts) {}

  key(event: KeyEvent): void {
    const { dialogs, modes, display } = this.ui;
    const { palette, prefix } = display.client?.keys ?? {};
    const mode = modes.current;
    const pending = mode !== undefined && mode === this.#prefixMode;
    if (event.action === "release") {
      if (!mode) this.deliver(event);
    } else if (palette && matchesKey(event, palette) && !pending) {
      if (dialogs.top) dialogs.dismissAll();
      else this.ui.run("palette");
    } else if (dialogs.top) {
      dialogs.input(event);
    } else if (prefix && matchesKey(event, prefix) && !pending) {
      this.#prefixMode = this.#afterPrefix(palette ? [prefix, palette] : [prefix]);
      modes.set(this.#prefixMode);
    } else if (mode) {
      const outcome = mode.key(event);
      if (outcome !== "stay" && modes.current === mode) modes.set(undefined);
      if (outcome === "pass") this.deliver(event);
      display.invalidate();
    } else {
      this.deliver(event);
    }
  }

  paste(event: PasteEvent): void {
    if (event.phase === "start") this.#pasteTo = this.#pasteTarget();
    this.#pasteTo?.(event);
    if (event.phase === "end") this.#pasteTo = undefined;
  }

  /** Sends it to the focused pane, which returns to its live screen. */
  deliver(event: KeyEvent | UnknownEvent): void {
    const pane = this.ui.desk.focused;
    if (!pane || this.ui.dialogs.top) return;
    pane.write(encodeInput(event, pane.modes));
    if (event.kind === "key" && event.action !== "release") this.#touch(pane);
  }

  #touch(pane: Pane): void {
    this.ui.alerts.noteGesture(pane);
    this.ui.viewport(pane).reset();
  }

  #pasteTarget(): ((event: PasteEvent) => void) | undefined {
    const { dialogs, modes, desk, display } = this.ui;
    const mode = modes.current;
    if (dialogs.top) return (event) => dialogs.input(event);
    if (mode?.paste) {
      return (event) => {
        const text = this.#buffer.take(event);
        if (text) mode.paste?.(text);
        display.invalidate();
      };
    }
    modes.set(undefined);
    const pane = desk.focused;
    if (!pane) return undefined;
    this.#touch(pane);
    const paneModes: InputModes = { ...pane.modes };
    return (event) => this.#queue(pane, encodeInput(event, paneModes));
  }

  #queue(pane: Pane, bytes: Uint8Array): void {
    const queued = pane.write(bytes) ? 0 : (this.#queued.get(pane) ?? 0) + bytes.length;
    this.#queued.set(pane, queued);
    const link = this.ui.display.client?.link;
    if (queued <= MOST_QUEUED || !link) return;
    link.pause();
    void pane.drained().then(() => link.resume());
  }

  /** `own` are the keys that the multiplexer takes; after the prefix they go to the pane. */
  #afterPrefix(own: readonly Chord[]): Mode {
    const { ui } = this;
    return {
      name: "prefix…",
      hints: () => ui.actions.flatMap((action): Hint[] => (action.hint ? [[keyLabel(action), action.hint]] : [])),
      key(event) {
        if (own.some((key) => matchesKey(event, key))) return "pass";
        for (const action of ui.actions) {
          const key = chordsOf(action).find((bound) => matchesKey(event, bound));
          if (!key) continue;
          ui.run(action.id, key);
          break;
        }
        return "leave";
      },
    };
  }
}
