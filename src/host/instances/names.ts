import { basename } from "node:path";

const ID_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";
export const INSTANCE_ID = new RegExp(`^[${ID_ALPHABET}]{8}$`);

// A DNS label has 63 characters, and the sidecar's name adds "-dind".
const NAME_LIMIT = 58;
const DIGEST_LENGTH = 4;

export function newInstanceId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => ID_ALPHABET[byte % 32]).join("");
}

function shorten(part: string, room: number): string {
  if (part.length <= room) return part;
  return part.slice(0, room - DIGEST_LENGTH) + Bun.SHA256.hash(part, "hex").slice(0, DIGEST_LENGTH);
}

/** `jk-<id>-[<workspace>-]<role>`, which is also the container's host name. */
export function containerName(id: string, role: string, workspace: string | null): string {
  const parts = [workspace ?? "", role.slice(role.lastIndexOf("/") + 1)]
    .map((part) => part.toLowerCase().replace(/[^a-z0-9]/g, ""))
    .filter(Boolean);
  const room = NAME_LIMIT - `jk-${id}`.length - parts.length;
  const shortest = Math.min(...parts.map((part) => part.length));
  const share = parts.length > 1 ? Math.max(Math.floor(room / 2), room - shortest) : room;
  return [`jk-${id}`, ...parts.map((part) => shorten(part, share))].join("-");
}

/** The ID in a container's name. */
export function idInName(name: string): string | undefined {
  const id = /^jk-([^-]+)/.exec(name)?.[1];
  return id && INSTANCE_ID.test(id) ? id : undefined;
}

/** The name of the folder in which a project keeps what outlives its instances. */
export function projectKey({ workspace, directory }: { workspace: string | null; directory: string }): string {
  const label = (workspace ?? basename(directory))
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "")
    .slice(0, 32);
  return `${label || "project"}-${Bun.SHA256.hash(workspace === null ? directory : `workspace:${workspace}`, "hex").slice(0, 16)}`;
}
