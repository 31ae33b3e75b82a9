import type * as v from "valibot";
import type { Clock } from "../../shared/clock.ts";
import type { ListAgents } from "../../shared/protocol/messages/sessions.ts";
import type { Sessions } from "../panes/sessions.ts";

type CodenameRecord = v.InferOutput<typeof ListAgents.result>["records"][number];

const MAX_RECORDS = 1000;

/** Remembers each tab's codename after the tab has gone. The function it returns lists them, live ones first. */
export function recordCodenames(sessions: Sessions, clock: Clock): () => CodenameRecord[] {
  const records = new Map<string, CodenameRecord>();
  sessions.spawned.on(({ codename, agent = null }) => {
    if (!codename) return;
    const record = records.get(codename) ?? { codename, agent, startedAt: clock.wall(), exitedAt: null };
    record.agent ??= agent;
    records.set(codename, record);
    const oldest = records.size > MAX_RECORDS && records.values().find(({ exitedAt }) => exitedAt !== null);
    if (oldest) records.delete(oldest.codename);
  });
  sessions.exited.on(({ codename = "" }) => {
    const record = records.get(codename);
    if (record && !sessions.list().some((pane) => pane.codename === codename)) record.exitedAt = clock.wall();
  });
  return () => [...records.values()].sort((a, b) => Number(a.exitedAt !== null) - Number(b.exitedAt !== null));
}
