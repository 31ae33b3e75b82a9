import * as v from "valibot";
import { codeOf, JackinError } from "../../shared/errors.ts";
import { trace } from "../../shared/trace.ts";
import type { Endpoint } from "./endpoint.ts";
import { refused, unreachable } from "./failures.ts";

export interface Call {
  method: "GET" | "POST" | "DELETE";
  /** With no version in it, since no one version suits every engine from API 1.41 on. */
  path: string;
  query?: Record<string, string | number | boolean | object>;
  body?: object;
  signal?: AbortSignal | undefined;
  /** The answer comes when something happens, so it has no time limit. */
  endless?: boolean;
}

const READ_TIMEOUT_MS = 30_000;
const CHANGE_TIMEOUT_MS = 180_000;

const Refusal = v.pipe(v.string(), v.parseJson(), v.object({ message: v.string() }));

export function targetOf({ path, query = {} }: Call): string {
  const pairs = Object.entries(query).map(([name, value]): [string, string] => [
    name,
    typeof value === "object" ? JSON.stringify(value) : String(value),
  ]);
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs)}` : path;
}

export function refusalOf(status: number, text: string): JackinError {
  const parsed = v.safeParse(Refusal, text);
  return refused(status, parsed.success ? parsed.output.message : text || `status ${status}`);
}

/** Any variable may be a secret, so a trace shows names only. */
function withoutValues(json: string): string {
  return json.replace(/"Env":\s*\[(?:\s*"(?:[^"\\]|\\.)*"\s*,?)*\s*\]/g, (list) =>
    list.replace(/"([^"=]*)=(?:[^"\\]|\\.)*"/g, '"$1=…"'),
  );
}

export function traceCall(call: Call, status: number, started: number, reply = ""): void {
  trace(() => ({
    kind: "engine",
    summary: `${call.method} ${decodeURIComponent(targetOf(call))} → ${status}`,
    output: withoutValues([call.body && JSON.stringify(call.body), reply].filter(Boolean).join("\n")).slice(0, 65536),
    ms: Math.round(performance.now() - started),
  }));
}

export function parseReply<Schema extends v.GenericSchema>(text: string, schema: Schema): v.InferOutput<Schema> {
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), text);
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  throw new JackinError("engine", `The engine's answer makes no sense at ${v.getDotPath(issue) ?? "its top level"}.`, {
    fix: "Check that DOCKER_HOST names a Docker engine, 20.10 or later.",
  });
}

/** Gives nothing in place of a failure with one of these codes. */
export function unless<T>(codes: readonly string[], work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: unknown) => {
    if (codes.includes(codeOf(error) ?? "")) return undefined;
    throw error;
  });
}

/** The engine's HTTP interface, on Bun's own `fetch`: loading a Docker library takes longer than a call does. */
export class Api {
  constructor(readonly endpoint: Endpoint) {}

  /** Resolves at the head of the answer. */
  async open(call: Call): Promise<Response> {
    const started = performance.now();
    const response = await this.#fetch(call, started);
    traceCall(call, response.status, started);
    return response;
  }

  async send(call: Call): Promise<{ text: string; headers: Headers }> {
    const started = performance.now();
    const response = await this.#fetch(call, started);
    const text = await this.guard(call, response.text());
    traceCall(call, response.status, started, text);
    return { text, headers: response.headers };
  }

  async json<Schema extends v.GenericSchema>(call: Call, schema: Schema): Promise<v.InferOutput<Schema>> {
    return parseReply((await this.send(call)).text, schema);
  }

  /** Tells a cancelled call from a lost engine. */
  guard<T>(call: Call, work: Promise<T>): Promise<T> {
    return work.catch((cause: unknown) => {
      call.signal?.throwIfAborted();
      throw unreachable(this.endpoint, cause);
    });
  }

  async #fetch(call: Call, started: number): Promise<Response> {
    const { endpoint } = this;
    const origin =
      endpoint.kind === "unix" ? "http://docker" : `http${endpoint.tls ? "s" : ""}://${endpoint.host}:${endpoint.port}`;
    const signals = call.signal ? [call.signal] : [];
    if (!call.endless) signals.push(AbortSignal.timeout(call.method === "GET" ? READ_TIMEOUT_MS : CHANGE_TIMEOUT_MS));
    const options = {
      method: call.method,
      headers: { "Content-Type": "application/json" },
      body: call.body && JSON.stringify(call.body),
      signal: AbortSignal.any(signals),
      timeout: false,
      ...(endpoint.kind === "unix" ? { unix: endpoint.path } : { tls: endpoint.tls, proxy: false as const }),
    };
    const response = await this.guard(call, fetch(origin + targetOf(call), options));
    if (response.status < 400) return response;
    const text = await this.guard(call, response.text());
    traceCall(call, response.status, started, text);
    throw refusalOf(response.status, text);
  }
}
