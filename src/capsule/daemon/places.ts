import { CONTAINER } from "../../shared/container/paths.ts";

export interface Places {
  operatorSocket: string;
  agentSocket: string;
  /** Where the daemon records why it ended. */
  state: string;
}

/** `JACKIN_RUN_DIR` holds all of them for a daemon outside a container. */
export function places(): Places {
  const given = process.env.JACKIN_RUN_DIR;
  if (!given) return CONTAINER;
  const folder = given.startsWith("/") ? given : `${process.cwd()}/${given}`;
  return { operatorSocket: `${folder}/jackin.sock`, agentSocket: `${folder}/agent.sock`, state: folder };
}
