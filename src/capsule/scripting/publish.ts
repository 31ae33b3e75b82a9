import type { Clock } from "../../shared/clock.ts";
import { STATUS_FILE, STATUS_FORMAT } from "../../shared/container/status-file.ts";
import { writeStored } from "../../shared/files.ts";
import { recordCodenames } from "../daemon/codenames.ts";
import type { PullRequestWatch } from "../git/pull-requests.ts";
import type { Sessions } from "../panes/sessions.ts";
import type { Status } from "../status/status.ts";

const REST_MS = 20;

interface PublishParts {
  sessions: Sessions;
  status: Status;
  git: Pick<PullRequestWatch, "context" | "changed">;
  clock: Clock;
  folder: string;
}

/** Keeps the status file current: a change is written at once, and those right after it together. */
export function publishStatus({ sessions, status, git, clock, folder }: PublishParts): void {
  const codenames = recordCodenames(sessions, clock);
  let state: "free" | "resting" | "due" = "free";
  const write = (): void => {
    state = "resting";
    clock.after(REST_MS, () => {
      if (state === "due") write();
      else state = "free";
    });
    const published = {
      sessions: sessions.list().map((pane) => status.of(pane)),
      records: codenames(),
      git: git.context,
    };
    writeStored(`${folder}/${STATUS_FILE}`, STATUS_FORMAT, published, { durable: false });
  };
  const changed = (): void => {
    if (state === "free") queueMicrotask(write);
    state = "due";
  };
  status.changed.on(changed);
  git.changed.on(changed);
  sessions.spawned.on(changed);
  sessions.exited.on(changed);
  changed();
}
