import * as v from "valibot";
import { type AgentUsage, Count } from "./usage.ts";

const Reply = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    type: v.literal("usage.record"),
    time: v.number(),
    agentId: v.string(),
    model: v.optional(v.string()),
    usage: v.object({ inputOther: Count, output: Count, inputCacheRead: Count, inputCacheCreation: Count }),
  }),
);

export const kimiUsage: AgentUsage = {
  log: {
    kind: "lines",
    files: ({ id }) => [{ folder: ".kimi-code/sessions", glob: `*/${id}/agents/*/wire.jsonl` }],
    marker: '"usage.record"',
    record(line) {
      const parsed = v.safeParse(Reply, line);
      if (!parsed.success) return undefined;
      const { time: at, agentId, model, usage } = parsed.output;
      const { inputOther: input, output, inputCacheRead: cacheRead, inputCacheCreation: cacheWrite } = usage;
      const tokens = { input, output, cacheRead, cacheWrite, cost: 0 };
      // Its records have no ID of their own.
      return { id: `${agentId} ${at}`, at, tokens, model, delegated: agentId !== "main" };
    },
  },
};
