import { note } from "../../../shared/cli/output.ts";
import type { Manifest } from "../../instances/manifest.ts";
import type { Observed } from "../../instances/state.ts";
import type { Host } from "../../operations/host.ts";
import type { Neighbours } from "../../operations/launch/recovery.ts";
import { eject, purge } from "../../operations/remove.ts";
import { type Option, select } from "../../terminal/prompts.ts";
import { describeCandidate } from "./pickers.ts";

export type Choice =
  | { kind: "attach"; instance: Manifest }
  /** Recover the first of `dead` that is free, or else start anew. */
  | { kind: "launch"; dead: Observed[] };

type Answer = Choice | { kind: "delete"; instance: Manifest };

async function options(
  host: Host,
  verb: string,
  all: readonly Observed[],
  answer: (observed: Observed) => Answer,
): Promise<Option<Answer>[]> {
  return Promise.all(
    all.map(async (observed) => {
      const { label, hint } = await describeCandidate(host, observed);
      return { label: `${verb} ${label}`, hint, value: answer(observed) };
    }),
  );
}

/** What an interactive `load` does about the instances that its project already has. */
export async function chooseAmong(host: Host, { live, matching, others }: Neighbours): Promise<Choice> {
  if (live.length === 0 && (matching.length === 1 || matching.length + others.length === 0))
    return { kind: "launch", dead: matching };
  const recover = (observed: Observed): Answer => ({ kind: "launch", dead: [observed] });
  const answer = await select<Answer>({
    message: live.length > 0 ? "An instance is already running here." : "Earlier instances can be recovered here.",
    options: [
      ...(await options(host, "Attach to", live, ({ instance }) => ({ kind: "attach", instance }))),
      ...(await options(host, "Recover", matching, recover)),
      { label: "Start a new instance", value: { kind: "launch", dead: [] } },
      ...(await options(host, "Recover", others, recover)),
      ...(await options(host, "Delete", [...matching, ...others], ({ instance }) => ({ kind: "delete", instance }))),
    ],
  });
  if (answer.kind !== "delete") return answer;
  for (const message of await eject(host, answer.instance)) note(message);
  for (const message of await purge(host, answer.instance, false)) note(message);
  const left = (all: Observed[]): Observed[] => all.filter(({ instance }) => instance !== answer.instance);
  return chooseAmong(host, { live, matching: left(matching), others: left(others) });
}
