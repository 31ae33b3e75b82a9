import type { Clock } from "../../shared/clock.ts";
import { pressed } from "../../shared/compositor/widgets/widget.ts";
import { JackinError } from "../../shared/errors.ts";
import { type InputEvent, type KeyEvent, MOD, type MouseEvent } from "../../shared/input/events.ts";
import { matchesKey } from "../../shared/input/keys.ts";
import type { Keys } from "../../shared/protocol/messages/attach.ts";

/** `action` opens, reveals, exports or asks. `clipboard` also reads an image, and only a choice in the menu gives it. */
export type Permit = "action" | "clipboard";

const FRESH_MS = 3000;
/** The right end of the top row, where a click opens the menu. */
const MENU_COLS = 20;
/** More keys than this are typing, not a filter for the menu. */
const MENU_KEYS = 80;
/** A chain of dialogs takes at most this many Enters; after them the operator is taken to be typing in a pane. */
const DIALOG_ENTERS = 3;
/** Without this bound, a capsule that spent every key could keep a dialog "open" through a day of typing. */
const DIALOG_ACTIONS = 4;

/**
 * The gate between a capsule and the host. It follows the operator's own input, and believes nothing that the capsule
 * says. A click is a gesture. A key is one only in the dialogs that the menu key, the prefix or a click can open.
 */
export class Gestures {
  readonly #grantedAt = new Map<Permit, number>();
  #menuKeysLeft = 0;
  #entersLeft = 0;
  #actionsLeft = 0;
  #afterPrefix = false;

  constructor(
    private readonly keys: Keys,
    private readonly clock: Clock,
    private readonly cols: () => number,
  ) {}

  observe(event: InputEvent): void {
    if (event.kind === "key" && event.action !== "release") this.#key(event);
    if (event.kind === "mouse" && event.action === "press" && event.button === "left") this.#click(event);
  }

  /** Whether the multiplexer takes this key for itself. */
  isBinding(event: KeyEvent): boolean {
    return this.#afterPrefix || Object.values(this.keys).some((key) => key && matchesKey(event, key));
  }

  /** Uses up the operator's last gesture, or throws `no-gesture`. Call it before the first `await` of a handler. */
  spend(permit: Permit): void {
    const at = this.#grantedAt.get(permit);
    this.#grantedAt.clear();
    if (at === undefined || this.clock.now() - at > FRESH_MS) {
      throw new JackinError("no-gesture", "The host refused: it saw no key or click of yours that asks for this.", {
        fix: "Open the menu and try again.",
      });
    }
    // A dialog may stay open for a further action.
    this.#entersLeft = --this.#actionsLeft > 0 ? DIALOG_ENTERS : 0;
  }

  #mayOpenDialog(): void {
    this.#entersLeft = DIALOG_ENTERS;
    this.#actionsLeft = DIALOG_ACTIONS;
  }

  #key(event: KeyEvent): void {
    const { palette, prefix } = this.keys;
    const inMenu = this.#menuKeysLeft > 0;
    const afterPrefix = this.#afterPrefix;
    this.#afterPrefix = !afterPrefix && !inMenu && prefix !== null && matchesKey(event, prefix);
    if (afterPrefix ? pressed(event, "space", ":") : palette && matchesKey(event, palette)) {
      this.#menuKeysLeft = inMenu ? 0 : MENU_KEYS;
      this.#mayOpenDialog();
      this.#grantedAt.clear();
    } else if (this.#afterPrefix) {
      this.#mayOpenDialog();
    } else if (inMenu) {
      this.#menuKey(event);
    } else if (this.#entersLeft > 0) {
      if (pressed(event, "enter")) this.#entersLeft--;
      this.#grant("action");
    }
  }

  #menuKey(event: KeyEvent): void {
    const chosen = pressed(event, "enter");
    const shortcut = (event.mods & MOD.alt) !== 0 || pressed(event, "C-l");
    const closed = pressed(event, "escape", "C-c");
    this.#menuKeysLeft = chosen || shortcut || closed ? 0 : this.#menuKeysLeft - 1;
    if (chosen || shortcut) this.#grant(chosen ? "clipboard" : "action");
  }

  #click({ x, y }: MouseEvent): void {
    const inMenu = this.#menuKeysLeft > 0;
    this.#menuKeysLeft = !inMenu && y === 0 && x >= this.cols() - MENU_COLS ? MENU_KEYS : 0;
    this.#mayOpenDialog();
    this.#afterPrefix = false;
    this.#grant(inMenu && y > 0 ? "clipboard" : "action");
  }

  #grant(permit: Permit): void {
    this.#grantedAt.set(permit, this.clock.now()).set("action", this.clock.now());
  }
}
