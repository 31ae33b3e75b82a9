import { note } from "../../shared/cli/output.ts";
import { withProgress } from "../cockpit/progress.ts";
import { attend } from "../commands/instance/attend.ts";
import { reviewShared } from "../isolation/review/offer.ts";
import { reachLive } from "../operations/fleet/reach.ts";
import { resume } from "../operations/fleet/resume.ts";
import { isRecoverable } from "../operations/launch/recovery.ts";
import { eject } from "../operations/remove.ts";
import { confirm } from "../terminal/prompts.ts";
import type { Deck } from "./deck.ts";
import type { Row } from "./rows.ts";

function bringBack({ host }: Deck, row: Row): ReturnType<typeof resume> {
  return withProgress({ title: `Recovering ${row.workspace} ${row.id}` }, (progress) => resume(host, row, progress));
}

export function attachTo(deck: Deck, row: Row, focus: number | undefined): void {
  const { host } = deck;
  deck.leaveFor(async () => {
    const { instance } = isRecoverable(row) ? await bringBack(deck, row) : row;
    return attend(host, instance, await reachLive(host, instance, "attach"), { name: "jackin console", focus });
  });
}

export async function recover(deck: Deck, row: Row): Promise<void> {
  await deck.busy(`Recovering ${row.id}…`, () => bringBack(deck, row));
  deck.journal.add(`Recovered ${row.workspace} ${row.id}.`, "good");
}

export async function ejectOne(deck: Deck, { id, workspace, instance }: Row): Promise<void> {
  const { host } = deck;
  const detail =
    "Its agents stop and its container is removed. Its files and conversations stay, so it can be recovered.";
  if (!(await confirm({ message: `Eject ${workspace} ${id}?`, detail }))) return;
  await deck.busy(`Ejecting ${id}…`, async () => {
    for (const message of await eject(host, instance)) note(message);
    await reviewShared({ paths: host.paths, ids: [id], interactive: deck.isShown });
  });
  deck.journal.add(`Ejected ${workspace} ${id}.`, "good");
}
