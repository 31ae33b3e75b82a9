const HEADER = 8;
const STDOUT = 1;

/** Separates the streams of a process with no TTY. Each piece has a header: its stream, three zeros, its length. */
export class FrameSplitter {
  readonly #header = Buffer.alloc(HEADER);
  #filled = 0;
  #remaining = 0;

  constructor(
    private readonly stdout: (bytes: Buffer) => void,
    private readonly stderr: (bytes: Buffer) => void,
  ) {}

  push(chunk: Buffer): void {
    let at = 0;
    while (at < chunk.length) {
      if (this.#remaining > 0) {
        const piece = chunk.subarray(at, at + this.#remaining);
        at += piece.length;
        this.#remaining -= piece.length;
        (this.#header[0] === STDOUT ? this.stdout : this.stderr)(piece);
        continue;
      }
      const copied = chunk.copy(this.#header, this.#filled, at);
      at += copied;
      this.#filled = (this.#filled + copied) % HEADER;
      if (this.#filled === 0) this.#remaining = this.#header.readUInt32BE(4);
    }
  }
}
