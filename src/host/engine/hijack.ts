import { connect, type Socket } from "node:net";
import { Duplex, PassThrough, type Readable } from "node:stream";
import { JackinError } from "../../shared/errors.ts";
import { type Api, type Call, refusalOf, targetOf, traceCall } from "./api.ts";
import type { Endpoint } from "./endpoint.ts";
import type { CollectOptions, Output } from "./engine.ts";
import { FrameSplitter } from "./frames.ts";

export interface Streams {
  stdio: Duplex;
  stderr: Readable;
}

const HEAD_TIMEOUT_MS = 60_000;
const MAX_STDERR = 1024 * 1024;
const MAX_STDOUT = 64 * 1024 * 1024;

async function dial(endpoint: Endpoint): Promise<Socket> {
  if (endpoint.kind === "unix") return connect({ path: endpoint.path, allowHalfOpen: true });
  const address = { host: endpoint.host.replace(/^\[|\]$/g, ""), port: endpoint.port, allowHalfOpen: true };
  const socket = endpoint.tls ? (await import("node:tls")).connect({ ...address, ...endpoint.tls }) : connect(address);
  return socket.setNoDelay(true);
}

/** Reads up to the end of an upgrade's head and pauses, or else to the end of the refusal. */
function readHead(socket: Socket): Promise<{ status: number; rest: Buffer }> {
  return new Promise((resolve, reject) => {
    let seen = Buffer.alloc(0);
    const status = (): number => Number(seen.toString("latin1", 9, 12));
    const timer = setTimeout(() => reject(new DOMException("No answer.", "TimeoutError")), HEAD_TIMEOUT_MS).unref();
    const finish = (): void => {
      clearTimeout(timer);
      socket.pause().off("data", take).off("end", finish);
      const end = seen.indexOf("\r\n\r\n");
      if (end < 0) reject(new Error("The connection closed."));
      else resolve({ status: status(), rest: seen.subarray(end + 4) });
    };
    const take = (chunk: Buffer): void => {
      seen = Buffer.concat([seen, chunk]);
      if (seen.includes("\r\n\r\n") && (status() < 300 || seen.includes("}\n"))) finish();
    };
    socket.on("data", take).on("end", finish).on("error", reject);
  });
}

function streamsOver(socket: Socket, first: Buffer, tty: boolean): Streams {
  const stderr = new PassThrough();
  const stdio = new Duplex({
    read: () => void socket.resume(),
    write: (chunk: Buffer, _encoding, done) => void socket.write(chunk, () => done()),
    final(done) {
      socket.end();
      done();
    },
    destroy(error, done) {
      socket.destroy();
      stderr.end();
      done(error);
    },
  });
  const output = (bytes: Buffer): void => {
    if (!stdio.push(bytes)) socket.pause();
  };
  const frames = new FrameSplitter(output, (bytes) => {
    if (stderr.writableLength < MAX_STDERR && !stderr.writableEnded) stderr.write(bytes);
  });
  const take = tty ? output : (chunk: Buffer): void => frames.push(chunk);
  const end = (): void => {
    stdio.push(null);
    stderr.end();
    socket.destroy();
  };
  if (first.length > 0) take(first);
  socket.on("data", take).on("end", end).on("close", end);
  return { stdio, stderr };
}

/** Makes a call after which the connection carries a process's streams, which `fetch` cannot do. */
export async function hijack(api: Api, call: Call, tty: boolean): Promise<Streams> {
  call.signal?.throwIfAborted();
  const started = performance.now();
  const socket = await dial(api.endpoint);
  const hangUp = (): void => void socket.destroy(new Error("Cancelled."));
  call.signal?.addEventListener("abort", hangUp);
  socket.on("close", () => call.signal?.removeEventListener("abort", hangUp));
  const body = call.body ? JSON.stringify(call.body) : "";
  const head = [
    `POST ${targetOf(call)} HTTP/1.1`,
    "Host: docker",
    "Connection: Upgrade",
    "Upgrade: tcp",
    "Content-Type: application/json",
    `Content-Length: ${Buffer.byteLength(body)}`,
  ];
  socket.write(`${head.join("\r\n")}\r\n\r\n${body}`);
  try {
    const { status, rest } = await api.guard(call, readHead(socket));
    traceCall(call, status, started);
    if (status >= 300) throw refusalOf(status, /\{.*\}/.exec(rest.toString())?.[0] ?? rest.toString());
    return streamsOver(socket, rest, tty);
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** Feeds a process its input and reads its output to the end. */
export async function collect({ stdio, stderr }: Streams, options: CollectOptions): Promise<Omit<Output, "code">> {
  const limit = options.maxBytes ?? MAX_STDOUT;
  const chunks: Buffer[] = [];
  let size = 0;
  let errors = "";
  stderr.setEncoding("utf8").on("data", (text: string) => {
    errors = (errors + text).slice(-MAX_STDERR);
  });
  const errorsEnded = new Promise((resolve) => stderr.on("end", resolve));
  if (options.stdin !== undefined) stdio.end(options.stdin);
  for await (const chunk of stdio as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > limit) throw new JackinError("output-too-large", `A container printed more than ${limit} bytes.`);
    chunks.push(chunk);
  }
  await errorsEnded;
  options.signal?.throwIfAborted();
  return { stdout: Buffer.concat(chunks), stderr: errors };
}
