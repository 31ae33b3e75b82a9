/** Polls until `probe` gives something truthy, and returns it. `what` explains a timeout. */
export async function until<T>(
  probe: () => T | Promise<T>,
  what: string | (() => string),
  timeoutMs = 30_000,
): Promise<Exclude<NonNullable<T>, false>> {
  const deadline = performance.now() + timeoutMs;
  for (let pause = 2; ; pause = Math.min(pause * 1.5, 100)) {
    const value = await probe();
    if (value) return value as Exclude<NonNullable<T>, false>;
    if (performance.now() > deadline)
      throw new Error(`Timed out waiting for ${typeof what === "string" ? what : what()}`);
    await Bun.sleep(pause);
  }
}
