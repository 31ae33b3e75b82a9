/** Two-way bytes whose directions end separately: a socket, or a stream of a Link. */
export interface Channel extends AsyncIterable<Buffer> {
  /** Aborted when either end gives up on it. */
  readonly signal: AbortSignal;
  /** Await each write before the next. */
  write(bytes: Uint8Array): Promise<void>;
  end(): void;
  abort(error?: unknown): void;
}

async function copy(from: Channel, to: Channel): Promise<void> {
  for await (const chunk of from) await to.write(chunk);
  to.end();
}

/** Joins two channels until both directions have ended. Resolves to the failure, if any, which aborts both. */
export async function splice(near: Channel, far: Channel | Promise<Channel>): Promise<unknown> {
  let other: Channel | undefined;
  try {
    other = await far;
    const [a, b] = [near, other];
    // A side that has ended its writing and then goes away is noticed by neither copy.
    const lost = new Promise<never>((_, reject) => {
      for (const { signal } of [a, b]) signal.addEventListener("abort", () => reject(signal.reason));
    });
    await Promise.race([lost, Promise.all([copy(a, b), copy(b, a)])]);
    return undefined;
  } catch (error) {
    near.abort(error);
    other?.abort(error);
    return error;
  }
}
