import type { Clock } from "../../shared/clock.ts";
import { GitChanged, LinesChanged, ReadGitContext, WatchGit } from "../../shared/protocol/messages/git.ts";
import type { Clients } from "../daemon/clients.ts";
import { openOnHost } from "../links/host.ts";
import type { Sessions } from "../panes/sessions.ts";
import type { Ui } from "../ui/ui.ts";
import { ChangesWatch, countChangedLines } from "./changes.ts";
import { showGitContext } from "./context-ui.ts";
import { findPullRequest, readChecks } from "./github.ts";
import { HeadWatch } from "./head.ts";
import { PullRequestWatch } from "./pull-requests.ts";

export interface GitOptions {
  clients: Clients;
  sessions: Pick<Sessions, "spawned">;
  ui: Ui;
  clock: Clock;
  workdir: string;
}

/** After the first frame, which starting Git would delay. */
const FIRST_CHECK_MS = 50;

/** Starts the Git and pull request watch. GitHub is asked less often while no terminal or observer is connected. */
export function serveGit({ clients, sessions, ui, clock, workdir }: GitOptions): PullRequestWatch {
  const head = new HeadWatch(workdir, clock);
  const watch = new PullRequestWatch(
    { findPullRequest: (branch) => findPullRequest(workdir, branch), readChecks: (url) => readChecks(workdir, url) },
    clock,
  );
  const changes = new ChangesWatch(() => countChangedLines(workdir), clock);
  // Whatever edits files in here also prints something.
  sessions.spawned.on((pane) => pane.changed.on(() => changes.touch()));
  watch.changed.on(() => changes.touch());
  let watchers = 0;
  showGitContext(ui, watch, (url) => void openOnHost(ui, url));
  head.checked.on(() => watch.update(head.current, watchers > 0));
  clients.connected.on(({ link, role }) => {
    link.handle(ReadGitContext, async ({ wait }) => {
      await head.check();
      if (wait) await watch.refresh();
      return watch.context;
    });
    const once = link.handle(WatchGit, () => {
      once();
      link.emit(GitChanged, watch.context);
      link.emit(LinesChanged, changes.current);
      link.closed.on(watch.changed.on((context) => link.emit(GitChanged, context)));
      link.closed.on(changes.watch((lines) => link.emit(LinesChanged, lines)));
      return {};
    });
    if (role !== "attach" && role !== "observer") return;
    watchers++;
    link.closed.on(() => watchers--);
  });
  clock.after(FIRST_CHECK_MS, () => void head.check());
  return watch;
}
