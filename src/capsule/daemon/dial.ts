import type * as v from "valibot";
import { codeOf, JackinError } from "../../shared/errors.ts";
import type { CallType } from "../../shared/protocol/define.ts";
import type { Link } from "../../shared/protocol/link.ts";
import { greet } from "../../shared/protocol/messages/hello.ts";
import { connectLink } from "../../shared/protocol/socket.ts";
import { places } from "./places.ts";

/** Why a command cannot reach the operator socket. */
export function unreachable(cause: unknown): JackinError {
  if (!process.env.JACKIN_RUN_DIR && (process.env.JACKIN_STATUS_SOCKET || codeOf(cause) === "EACCES")) {
    return new JackinError("operator-only", "Only the operator may do this, and not from inside a pane.", {
      fix: "Use the palette, or `jackin hardline` on the host.",
      cause,
    });
  }
  return new JackinError("no-daemon", `No daemon answers at ${places().operatorSocket}.`, {
    fix: "Outside a container, set JACKIN_RUN_DIR to a folder and start `jackin-capsule daemon` with it.",
    cause,
  });
}

export function dialOperator(): Promise<Link> {
  return connectLink(places().operatorSocket).catch((error) => Promise.reject(unreachable(error)));
}

/** One call for a command. `anyone` lets a pane ask too, through the agent socket. */
export async function ask<Params extends v.GenericSchema, Result extends v.GenericSchema>(
  who: "anyone" | "operator",
  type: CallType<Params, Result>,
  params: v.InferInput<Params>,
): Promise<v.InferOutput<Result>> {
  const link = await dialOperator().catch((error) =>
    who === "anyone" ? connectLink(places().agentSocket).catch(() => Promise.reject(error)) : Promise.reject(error),
  );
  try {
    const greeted = greet(link, who === "anyone" ? "observer" : "controller");
    return (await Promise.all([greeted, link.call(type, params)]))[1];
  } finally {
    void link.close();
  }
}
