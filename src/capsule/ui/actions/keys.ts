import { MOD } from "../../../shared/input/events.ts";
import { type Chord, chord, keyName } from "../../../shared/input/keys.ts";
import type { Keys } from "../../../shared/protocol/messages/attach.ts";
import type { Action } from "../parts.ts";

export function chordsOf(action: Action): Chord[] {
  return (action.keys ?? []).map(chord);
}

/** What to press after the prefix; empty if the action has no key. */
export function keyLabel(action: Action): string {
  const [first] = chordsOf(action);
  return action.keysLabel ?? (first ? keyName(first) : "");
}

/** In the palette plain keys filter the list, so an action's key takes Alt there. */
export function inPalette(key: Chord): Chord {
  return key.mods & MOD.ctrl ? key : { ...key, mods: key.mods | MOD.alt };
}

/** The keys to show for an action: after the prefix if there is one, else those that work in the palette. */
export function shownKeys(action: Action, prefix: Keys["prefix"] | undefined): string {
  const [first] = chordsOf(action);
  if (!first || (action.prefixOnly && !prefix)) return "";
  if (prefix) return `${keyName(prefix)} ${keyLabel(action)}`;
  return action.keysLabel ? `Alt+${action.keysLabel}` : keyName(inPalette(first));
}
