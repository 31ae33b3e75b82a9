import * as v from "valibot";
import { usageError } from "../../shared/errors.ts";
import { PortPair } from "../../shared/protocol/messages/ports.ts";
import { cleanLine } from "../../shared/text.ts";

export const PAIR_RULE = "PORT or PORT:HOST_PORT, each from 1 to 65535";

/** `3000` or `3000:8080`: the container's port, then the host's. */
export function readPair(typed: string): PortPair | undefined {
  const [, port, hostPort = port] = /^\s*(\d+)\s*(?::\s*(\d+)\s*)?$/.exec(typed) ?? [];
  const pair = { port: Number(port), hostPort: Number(hostPort) };
  return v.is(PortPair, pair) ? pair : undefined;
}

export function parsePair(typed: string): PortPair {
  const pair = readPair(typed);
  if (!pair) throw usageError(`"${cleanLine(typed, 40)}" is not a port.`, `Give ${PAIR_RULE}.`);
  return pair;
}

/** Of pairs with one container port, the last wins. */
export function combinePairs(...lists: readonly (readonly PortPair[])[]): PortPair[] {
  return [...new Map(lists.flat().map((pair) => [pair.port, pair])).values()];
}

export function showPair({ port, hostPort }: PortPair): string {
  return port === hostPort ? String(port) : `${port}:${hostPort}`;
}
