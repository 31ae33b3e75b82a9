export const HOUR = 3_600_000;

/** A line of a Claude Code transcript that reports 100 tokens in, `output` out and 30 from the cache. */
export function claudeReply(id: string, at: number, { output = 20, text = "ok", isSidechain = false } = {}): string {
  const usage = { input_tokens: 100, cache_read_input_tokens: 30, output_tokens: output };
  const message = { id, model: "claude-test", content: [{ type: "text", text }], usage };
  return `${JSON.stringify({ isSidechain, message, type: "assistant", timestamp: new Date(at).toISOString() })}\n`;
}

/** Anthropic's and OpenAI's quota routes on loopback. Claude has 89% and 73% left, Codex 60% and 8%. */
export class MockQuota {
  readonly requests: { path: string; headers: Record<string, string> }[] = [];
  /** While set, it answers in their place. */
  override: (() => Response | Promise<Response>) | undefined;
  /** A mock model's, which gets every other request: an agent has one base URL for both. */
  modelPort: number | undefined;
  readonly #server;

  constructor(private readonly now = () => Date.now()) {
    this.#server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: (request) => this.#answer(request) });
  }

  get port(): number {
    return this.#server.port as number;
  }

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#server.stop(true);
  }

  #answer(request: Request) {
    const path = new URL(request.url).pathname;
    const { method, headers, body } = request;
    if (!path.endsWith("/usage")) return fetch(`http://127.0.0.1:${this.modelPort}${path}`, { method, headers, body });
    this.requests.push({ path, headers: Object.fromEntries(request.headers) });
    if (this.override) return this.override();
    const inHours = (hours: number) => new Date(this.now() + hours * HOUR);
    if (path === "/api/oauth/usage") {
      return Response.json({
        five_hour: { utilization: 11, resets_at: inHours(2).toISOString().replace("Z", "743+00:00") },
        seven_day: { utilization: 27, resets_at: inHours(123) },
        seven_day_opus: null,
      });
    }
    const window = (used_percent: number, hours: number, length: number) => ({
      used_percent,
      reset_at: Math.round(inHours(hours).getTime() / 1000),
      limit_window_seconds: length * 3600,
    });
    return Response.json({ rate_limit: { primary_window: window(40, 3, 5), secondary_window: window(92, 50, 168) } });
  }
}
