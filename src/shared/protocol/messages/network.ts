import * as v from "valibot";
import { defineCall } from "../define.ts";
import { Done } from "./host.ts";

/** From the daemon: have the host ask the operator about `HOST:PORT`. It spends one gesture, and only the host's own prompt grants. */
export const AskNetworkGrant = defineCall(
  "network.ask",
  v.object({ target: v.pipe(v.string(), v.maxLength(300)) }),
  Done,
);
