const encoder = new TextEncoder();

/** A growing buffer for one frame. Writing to it allocates nothing. */
export class Bytes {
  length = 0;
  #buffer = new Uint8Array(16384);

  byte(value: number): void {
    if (this.length === this.#buffer.length) this.#grow(1);
    this.#buffer[this.length++] = value;
  }

  ascii(text: string): void {
    for (let index = 0; index < text.length; index++) this.byte(text.charCodeAt(index));
  }

  number(value: number): void {
    if (value >= 10) this.number((value / 10) | 0);
    this.byte(48 + (value % 10));
  }

  /** `CSI count final`, without a count of 1, which is the default. */
  control(count: number, final: string): void {
    this.ascii("\x1b[");
    if (count !== 1) this.number(count);
    this.ascii(final);
  }

  codePoint(code: number): void {
    if (code < 0x80) {
      this.byte(code);
      return;
    }
    const more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    this.byte(((0xff80 >> more) & 0xff) | (code >> (6 * more)));
    for (let shift = 6 * (more - 1); shift >= 0; shift -= 6) this.byte(0x80 | ((code >> shift) & 0x3f));
  }

  text(text: string): void {
    if (this.length + text.length * 3 > this.#buffer.length) this.#grow(text.length * 3);
    this.length += encoder.encodeInto(text, this.#buffer.subarray(this.length)).written;
  }

  take(): Uint8Array {
    const frame = this.#buffer.slice(0, this.length);
    this.length = 0;
    return frame;
  }

  #grow(needed: number): void {
    const larger = new Uint8Array((this.#buffer.length + needed) * 2);
    larger.set(this.#buffer);
    this.#buffer = larger;
  }
}
