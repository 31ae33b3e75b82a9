import type { Hint } from "../../shared/compositor/widgets/hints.ts";
import { Info, type InfoRow } from "../../shared/compositor/widgets/info.ts";
import { chord, keyName } from "../../shared/input/keys.ts";
import { isRecoverable } from "../operations/launch/recovery.ts";
import type { Deck } from "./deck.ts";
import { isIsolated, type Row } from "./rows.ts";

interface Action {
  readonly keys: readonly string[];
  /** For the help. */
  readonly title: string;
  /** For the bottom row, which lists it while it applies. */
  readonly hint?: string;
  /** Why it does not apply now. */
  unfit?(deck: Deck): string | false;
  run(deck: Deck): unknown;
}

// The first frame needs none of these.
const instance = () => import("./instance.ts");
const launch = () => import("./launch.ts");
const work = () => import("./work.ts");

function onRow(
  unfit: (row: Row, deck: Deck) => string | false,
  run: (deck: Deck, row: Row) => unknown,
): Pick<Action, "unfit" | "run"> {
  return {
    unfit: (deck) => (deck.roster.selected ? unfit(deck.roster.selected, deck) : "No instance is selected."),
    run: (deck) => run(deck, deck.roster.selected as Row),
  };
}

const unlessIsolated = (row: Row): string | false =>
  !isIsolated(row) && "This instance works on your own files, so its changes are already there.";

/** These work while answering and filtering too. */
export const SCROLL_KEYS = ["S-up", "S-down"] as const;

/** Every key of the console. It also makes the hints and the help. */
export const ACTIONS: readonly Action[] = [
  {
    keys: ["enter"],
    title: "With no instances, launch one in this folder",
    hint: "launch here",
    unfit: ({ roster }) => (!roster.listed || roster.all.length > 0) && "There may be instances.",
    run: async (deck) => (await launch()).launchHere(deck),
  },
  {
    keys: ["enter"],
    title: "Attach; detaching returns here",
    hint: "attach",
    ...onRow(
      () => false,
      async (deck, row) => {
        const focus = row.sessions.length > 1 ? deck.roster.session?.id : undefined;
        (await instance()).attachTo(deck, row, focus);
      },
    ),
  },
  {
    keys: ["a"],
    title: "Answer: type into the previewed pane, until Esc",
    hint: "answer",
    ...onRow(
      ({ lead }) => !lead && "This instance has no running pane.",
      (deck, row) => deck.startAnswer(row),
    ),
  },
  {
    keys: ["r"],
    title: "Recover a stopped or ejected instance",
    hint: "recover",
    ...onRow(
      (row) => !isRecoverable(row) && "Only a stopped or ejected instance can be recovered.",
      async (deck, row) => (await instance()).recover(deck, row),
    ),
  },
  {
    keys: ["tab"],
    title: "Preview the instance's next pane",
    hint: "pane",
    ...onRow(
      ({ sessions }) => sessions.length < 2 && "This instance has no other pane.",
      ({ roster }) => roster.nextPane(),
    ),
  },
  {
    keys: ["n"],
    title: "Launch in a saved workspace or a folder",
    hint: "new",
    run: async (deck) => (await launch()).launchSomewhere(deck),
  },
  {
    keys: ["d"],
    title: "Review an isolated instance's work",
    hint: "review",
    ...onRow(unlessIsolated, async (deck, row) => (await work()).review(deck, row)),
  },
  {
    keys: ["m"],
    title: "Merge that work into your repository",
    hint: "merge",
    ...onRow(unlessIsolated, async (deck, row) => (await work()).merge(deck, row)),
  },
  {
    keys: ["x"],
    title: "Eject: remove the container, and keep its state",
    hint: "eject",
    ...onRow(
      ({ state }) => state.kind === "missing" && "This instance has no container. `jackin purge` deletes its state.",
      async (deck, row) => (await instance()).ejectOne(deck, row),
    ),
  },
  {
    keys: ["/"],
    title: "Filter by workspace, agent, state, branch, PR or ID",
    hint: "filter",
    unfit: ({ roster }) => roster.all.length === 0 && "There is nothing to filter.",
    run: (deck) => deck.startFilter(),
  },
  { keys: ["escape"], title: "Clear the filter", run: (deck) => deck.clearFilter() },
  { keys: ["down", "j"], title: "Next instance", run: ({ roster }) => roster.move(1) },
  { keys: ["up", "k"], title: "Previous instance", run: ({ roster }) => roster.move(-1) },
  { keys: ["home", "g"], title: "The top of the queue", run: ({ roster }) => roster.move(-Infinity) },
  { keys: ["end", "G"], title: "The end of the list", run: ({ roster }) => roster.move(Infinity) },
  { keys: [SCROLL_KEYS[0]], title: "Scroll the preview up", run: (deck) => deck.scroll(-3) },
  { keys: [SCROLL_KEYS[1]], title: "Scroll the preview down", run: (deck) => deck.scroll(3) },
  { keys: ["l"], title: "Messages of earlier actions", run: showMessages },
  { keys: ["?"], title: "This help", hint: "help", run: showHelp },
  { keys: ["q", "C-c"], title: "Quit; the instances keep running", hint: "quit", run: (deck) => deck.quit() },
];

const named = (key: string): string => keyName(chord(key));

/** On a narrow screen hints go from the right, but for the last: so that is the help, which names the others. */
export function hintsOf(deck: Deck): Hint[] {
  const listed = ACTIONS.filter(({ hint, unfit }) => hint && !unfit?.(deck));
  const helpLast = listed.sort((a, b) => Number(a.run === showHelp) - Number(b.run === showHelp));
  return helpLast.map(({ keys: [key = ""], hint = "" }) => [named(key), hint]);
}

export function helpRows(): InfoRow[] {
  return ACTIONS.map(({ keys, title }) => ({ label: keys.map(named).join(", "), value: title }));
}

function showHelp(deck: Deck): void {
  deck.show(new Info({ title: "Keys", rows: helpRows() }));
}

function showMessages(deck: Deck): void {
  const rows = deck.journal.remarks.toReversed().map(({ text, tone }) => ({ value: text, tone }));
  deck.journal.settle();
  deck.show(new Info({ title: "Messages, newest first", rows: rows.length > 0 ? rows : [{ value: "None yet." }] }));
}
