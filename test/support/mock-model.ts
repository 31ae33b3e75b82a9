export type Api = "anthropic" | "openai";

export interface ModelRequest {
  api: Api;
  path: string;
  headers: Record<string, string>;
  /** From `x-api-key` or the bearer token. */
  key: string | undefined;
  body: Record<string, unknown>;
  /** The whole conversation as JSON, to search in. */
  conversation: string;
  /** The text of the user's messages since the model last spoke to them. */
  prompt: string;
  tools: string[];
  /** The outputs of the tool calls made since `prompt`. */
  toolResults: string[];
}

export type Reply =
  /** Text. Each piece of a list or generator is one streamed event, so a generator can hold a reply half-way. */
  | string
  | string[]
  | AsyncIterable<string>
  | { tool: string; input: object }
  /** Through whichever tool this agent has for it. */
  | { write: string; content: string }
  | { shell: string }
  | { status: number; message: string };

export type Script = (request: ModelRequest) => Reply | Promise<Reply>;

/** What each reply reports. */
export const USAGE = { input: 100, output: 20, cached: 30 };

type Event = { type: string } & Record<string, unknown>;
type Turn = { text: Iterable<string> | AsyncIterable<string> } | { tool: string; input: object };

function textOf(content): string {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");
}

function lastTurn(api: Api, items): Pick<ModelRequest, "prompt" | "toolResults"> {
  const parts = (item) => (Array.isArray(item.content) ? item.content : []);
  const callsTool = (item) => parts(item).some((part) => part.type === "tool_use");
  const turn = items.slice(items.findLastIndex((item) => item.role === "assistant" && !callsTool(item)) + 1);
  const users = turn.filter((item) => item.role === "user");
  const results =
    api === "anthropic"
      ? users.flatMap(parts).flatMap((part) => (part.type === "tool_result" ? [part.content] : []))
      : turn.flatMap((item) => (item.type?.endsWith("_call_output") ? [item.output] : []));
  return { prompt: users.map((item) => textOf(item.content)).join("\n"), toolResults: results.map(textOf) };
}

function toolsOf(body): string[] {
  const listed = [body.tools, ...(body.input ?? []).map((item) => item.tools)].flatMap((tools) => tools ?? []);
  return listed.flatMap((tool) => tool.tools ?? [tool]).map((tool) => tool.name ?? tool.type);
}

function toTurn(reply: Exclude<Reply, { status: number }>, tools: string[]): Turn {
  if (typeof reply === "string") return { text: reply.split(/(?<= )/) };
  if ("write" in reply) {
    const { write: path, content } = reply;
    if (tools.includes("Write")) return { tool: "Write", input: { file_path: path, content } };
    if (tools.includes("write")) return { tool: "write", input: { filePath: path, content } };
    return toTurn({ shell: `printf %s ${Bun.$.escape(content)} > ${Bun.$.escape(path)}` }, tools);
  }
  if ("shell" in reply) {
    const tool = tools.find((name) => name.toLowerCase() === "bash");
    return tool
      ? { tool, input: { command: reply.shell, description: "Run a command" } }
      : { tool: "exec_command", input: { cmd: reply.shell } };
  }
  return "tool" in reply ? reply : { text: reply };
}

async function* anthropicEvents(turn: Turn, id: string, model: unknown): AsyncGenerator<Event> {
  const usage = { input_tokens: USAGE.input, cache_read_input_tokens: USAGE.cached, cache_creation_input_tokens: 0 };
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], stop_reason: null };
  yield { type: "message_start", message: { ...message, usage: { ...usage, output_tokens: 1 } } };
  if ("tool" in turn) {
    const block = { type: "tool_use", id: `toolu_${id}`, name: turn.tool, input: {} };
    yield { type: "content_block_start", index: 0, content_block: block };
    const delta = { type: "input_json_delta", partial_json: JSON.stringify(turn.input) };
    yield { type: "content_block_delta", index: 0, delta };
  } else {
    yield { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } };
    for await (const text of turn.text) {
      yield { type: "content_block_delta", index: 0, delta: { type: "text_delta", text } };
    }
  }
  yield { type: "content_block_stop", index: 0 };
  const delta = { stop_reason: "tool" in turn ? "tool_use" : "end_turn", stop_sequence: null };
  yield { type: "message_delta", delta, usage: { output_tokens: USAGE.output } };
  yield { type: "message_stop" };
}

async function* openaiEvents(turn: Turn, id: string, model: unknown): AsyncGenerator<Event> {
  const response = { id: `resp_${id}`, model, created_at: 0 };
  yield { type: "response.created", response };
  let item: object;
  if ("tool" in turn) {
    const call = { call_id: `call_${id}`, name: turn.tool, arguments: JSON.stringify(turn.input) };
    item = { type: "function_call", id: `fc_${id}`, ...call };
    yield { type: "response.output_item.added", output_index: 0, item };
  } else {
    const message = { type: "message", id: `msg_${id}`, role: "assistant" };
    yield { type: "response.output_item.added", output_index: 0, item: { ...message, content: [] } };
    let text = "";
    for await (const delta of turn.text) {
      text += delta;
      yield { type: "response.output_text.delta", item_id: message.id, output_index: 0, content_index: 0, delta };
    }
    item = { ...message, content: [{ type: "output_text", text, annotations: [] }] };
  }
  yield { type: "response.output_item.done", output_index: 0, item: { ...item, status: "completed" } };
  const usage = {
    input_tokens: USAGE.input + USAGE.cached,
    input_tokens_details: { cached_tokens: USAGE.cached },
    output_tokens: USAGE.output,
    total_tokens: USAGE.input + USAGE.cached + USAGE.output,
  };
  yield { type: "response.completed", response: { ...response, status: "completed", usage } };
}

function refusal(status: number, message: string): Response {
  const type = status === 401 ? "authentication_error" : "api_error";
  return Response.json({ type: "error", error: { type, message } }, { status });
}

/** A model server on loopback that speaks Anthropic's Messages and OpenAI's Responses, both streamed. */
export class MockModel {
  /** In order, refused ones too, but not side requests such as the one for a title. */
  readonly requests: ModelRequest[] = [];
  /** Answers them. It may be replaced at any time. */
  script: Script;
  /** With one, any other key gets a 401. */
  key: string | undefined;
  readonly #server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    fetch: (request) => this.#answer(request),
  });

  constructor({ script = () => "Hello from the mock.", key }: { script?: Script; key?: string } = {}) {
    this.script = script;
    this.key = key;
  }

  get port(): number {
    return this.#server.port as number;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#server.stop(true);
  }

  async #answer(incoming: Request): Promise<Response> {
    const path = new URL(incoming.url).pathname;
    // Codex falls back from WebSockets at once on this status; on any other, after retries.
    if (incoming.headers.has("upgrade")) return new Response(null, { status: 426 });
    const api = path.endsWith("/v1/messages") ? "anthropic" : path.endsWith("/responses") ? "openai" : undefined;
    if (!api || incoming.method !== "POST") return refusal(404, "Not found");
    const headers = Object.fromEntries(incoming.headers);
    const bytes = await incoming.bytes();
    const body = JSON.parse(
      Buffer.from(headers["content-encoding"] === "zstd" ? Bun.zstdDecompressSync(bytes) : bytes).toString(),
    );
    const items = body.messages ?? body.input;
    const request: ModelRequest = {
      api,
      path,
      headers,
      key: headers["x-api-key"] ?? headers.authorization?.replace("Bearer ", ""),
      body,
      conversation: JSON.stringify(items),
      tools: toolsOf(body),
      ...lastTurn(api, items),
    };
    const aside = request.tools.length === 0 || body.text?.format?.type === "json_schema";
    if (!aside) this.requests.push(request);
    if (this.key !== undefined && request.key !== this.key) return refusal(401, "The mock wants another key");
    const reply = aside ? '{"title":"Mock title"}' : await this.script(request);
    if (typeof reply === "object" && "status" in reply) return refusal(reply.status, reply.message);
    const toEvents = api === "anthropic" ? anthropicEvents : openaiEvents;
    const events = toEvents(toTurn(reply, request.tools), crypto.randomUUID().replaceAll("-", ""), body.model);
    const stream = new ReadableStream({
      async pull(controller) {
        const { value: event } = await events.next();
        if (event) controller.enqueue(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
        else controller.close();
      },
    });
    return new Response(stream, { headers: { "content-type": "text/event-stream" } });
  }
}
