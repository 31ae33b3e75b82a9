import * as v from "valibot";
import { type AgentUsage, Count } from "./usage.ts";

const Row = v.object({
  id: v.string(),
  delegated: v.number(),
  data: v.pipe(
    v.string(),
    v.parseJson(),
    v.object({
      modelID: v.optional(v.string()),
      cost: Count,
      time: v.object({ created: v.number(), completed: v.optional(v.number()) }),
      tokens: v.object({
        input: Count,
        output: Count,
        reasoning: Count,
        cache: v.object({ read: Count, write: Count }),
      }),
    }),
  ),
});

export const opencodeUsage: AgentUsage = {
  log: {
    kind: "sqlite",
    path: ".local/share/opencode/opencode.db",
    query: `
      WITH RECURSIVE family(id) AS (
        SELECT $conversation UNION SELECT session.id FROM session JOIN family ON session.parent_id = family.id
      )
      SELECT id, session_id != $conversation AS delegated, data FROM message
      WHERE session_id IN family AND time_updated >= $since ORDER BY time_created`,
    record(row) {
      const parsed = v.safeParse(Row, row);
      if (!parsed.success) return undefined;
      const { id, delegated, data } = parsed.output;
      const { input, output, reasoning, cache } = data.tokens;
      const tokens = {
        input,
        output: output + reasoning,
        cacheRead: cache.read,
        cacheWrite: cache.write,
        cost: data.cost,
      };
      return {
        id,
        at: data.time.completed ?? data.time.created,
        tokens,
        model: data.modelID,
        delegated: delegated > 0,
      };
    },
  },
};
