import { JackinError } from "../../shared/errors.ts";
import type { Channel } from "../../shared/net/channel.ts";
import { dial } from "../../shared/net/socket.ts";

// The SSH agent protocol: each message is a u32 length, a type and its fields, and each request has one answer.
const TYPE = { failure: 5, list: 11, sign: 13, extension: 27 } as const;
const FAILURE = Buffer.of(0, 0, 0, 1, TYPE.failure);
/** OpenSSH's own limit. */
const MAX_MESSAGE = 256 * 1024;
const SESSION_BIND = Buffer.from("\0\0\0\x18session-bind@openssh.com");

/** Listing and signing only. Other requests remove or lock the operator's keys, or load a library on the host. */
function isAllowed(message: Buffer): boolean {
  const type = message[4];
  if (type === TYPE.extension) return message.subarray(5, 5 + SESSION_BIND.length).equals(SESSION_BIND);
  return type === TYPE.list || type === TYPE.sign;
}

/** Whole messages, each with its length. */
async function* messages(channel: Channel): AsyncGenerator<Buffer, undefined> {
  let held: Buffer[] = [];
  let size = 0;
  let needed = 4;
  for await (const chunk of channel) {
    held.push(chunk);
    size += chunk.length;
    while (size >= needed) {
      const bytes = held.length === 1 ? (held[0] as Buffer) : Buffer.concat(held);
      held = [bytes];
      needed = 4 + bytes.readUInt32BE(0);
      if (needed > MAX_MESSAGE) throw new JackinError("oversize", "A message for the SSH agent is over 256 KiB.");
      if (size < needed) break;
      yield bytes.subarray(0, needed);
      held = [bytes.subarray(needed)];
      size -= needed;
      needed = 4;
    }
  }
}

/** Answers one client from the agent at `socket`. */
export async function serveAgent(client: Channel, socket: string): Promise<void> {
  const agent = await dial({ unix: socket }).catch((cause: unknown) => {
    const fix = "Start one on the host, then attach again from that shell.";
    throw new JackinError("no-ssh-agent", "The host's SSH agent does not answer.", { fix, cause });
  });
  // A signature may wait on a touch or a passphrase for as long as the client does.
  client.signal.addEventListener("abort", () => agent.abort());
  try {
    const answers = messages(agent);
    for await (const request of messages(client)) {
      if (isAllowed(request)) await agent.write(request);
      await client.write((isAllowed(request) && (await answers.next()).value) || FAILURE);
    }
    client.end();
  } finally {
    agent.abort();
  }
}
