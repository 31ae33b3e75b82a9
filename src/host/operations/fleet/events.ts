import type { SessionStatus } from "../../../shared/protocol/messages/status.ts";
import { stateLabel } from "../../instances/state.ts";
import type { FleetChange, Member } from "./fleet.ts";
import { sessionFields } from "./sessions.ts";

function instanceState({ instance, state }: Member): string {
  return instance.phase === "starting" ? "starting" : stateLabel(state);
}

/** A change as `jackin events` tells it: a record for each session and instance whose state is now another. */
export function eventsOf({ id, member, before, ended }: FleetChange): object[] {
  const instance = (member ?? before)?.instance;
  const common = { instance_id: id, workspace: instance?.workspace ?? instance?.directory };
  const session = (status: SessionStatus, previous: string | null): object => ({
    type: "session",
    ...common,
    ...sessionFields(status),
    previous,
  });
  const [now, earlier] = [member?.sessions ?? [], before?.sessions ?? []];
  const changed = now.flatMap((status) => {
    const old = earlier.find((other) => other.id === status.id);
    return old?.state === status.state ? [] : [session(status, old?.state ?? null)];
  });
  const gone = earlier
    .filter((old) => !now.some((status) => status.id === old.id))
    .map((old) => ({ ...session(old, old.state), state: "gone", exit_code: ended?.id === old.id ? ended.code : null }));
  const [state, previous] = [member ? instanceState(member) : "gone", before ? instanceState(before) : null];
  return [...gone, ...(state === previous ? [] : [{ type: "instance", ...common, state, previous }]), ...changed];
}
