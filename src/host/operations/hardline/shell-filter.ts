// A complete string sequence (OSC, DCS, APC, PM, SOS, a screen title), CSI sequence, other escape, or stray control.
const SEQUENCE =
  /\x1b[\]P_^Xk][^\x07\x1b]*(?:\x07|\x1b\\|(?=\x1b[^\\]))|\x1b\[[0-?]*[ -/]*[@-~]|\x1b[ -/]+[0-~]|\x1b[0-OQ-WYZ\\`-jl-~]|[\x05\x1b\x80-\x9f]/g;
const UNFINISHED = /^\x1b(?:[\]P_^Xk][^\x07\x1b]*\x1b?|\[[0-?]*[ -/]*|[ -/]*)$/;
// Drawing, modes and cursor reports. Not window operations (t), printing (i) or checksums (y), which read the screen.
const HARMLESS = /^\x1b(?:\[[0-?]*[ -/]*[@-hj-su-xz-~]|[()][0AB]|[78=>DEHMc])$/;
const MAX_PENDING = 64 * 1024;

/**
 * Passes on what a one-shot shell draws, and drops what would let the container use the operator's terminal:
 * its clipboard, files, title and window.
 */
export class ShellFilter {
  readonly #decoder = new TextDecoder();
  #pending = "";

  push(bytes: Uint8Array): string {
    const text = this.#pending + this.#decoder.decode(bytes, { stream: true });
    this.#pending = "";
    let clean = "";
    let from = 0;
    for (const { 0: sequence, index } of text.matchAll(SEQUENCE)) {
      clean += text.slice(from, index);
      if (sequence === "\x1b" && text.length - index < MAX_PENDING && UNFINISHED.test(text.slice(index))) {
        this.#pending = text.slice(index);
        return clean;
      }
      if (HARMLESS.test(sequence)) clean += sequence;
      from = index + sequence.length;
    }
    return clean + text.slice(from);
  }
}
