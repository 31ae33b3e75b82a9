import { basename, dirname } from "node:path";
import * as v from "valibot";
import { type AgentUsage, Count, HOUR, IsoTime, Percent, WEEK } from "./usage.ts";

const Reply = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    type: v.literal("assistant"),
    timestamp: IsoTime,
    isSidechain: v.optional(v.boolean(), false),
    message: v.object({
      id: v.string(),
      // Its own error notices pose as replies of this model.
      model: v.pipe(v.string(), v.notValue("<synthetic>")),
      usage: v.object({
        input_tokens: Count,
        output_tokens: Count,
        cache_read_input_tokens: Count,
        cache_creation_input_tokens: Count,
      }),
    }),
  }),
);

const ResetTime = v.fallback(v.nullable(IsoTime), null);
const Window = v.object({ utilization: Percent, resets_at: ResetTime });
const Limit = v.object({
  kind: v.string(),
  percent: Percent,
  resets_at: ResetTime,
  scope: v.nullish(v.object({ model: v.nullish(v.object({ display_name: v.nullish(v.string()) })) })),
});
const Quota = v.looseObject({ limits: v.fallback(v.array(v.unknown()), []) });

const NAMED_WINDOWS = {
  five_hour: "Session",
  seven_day: "Weekly",
  seven_day_opus: "Weekly Opus",
  seven_day_sonnet: "Weekly Sonnet",
};

function limitLabel({ kind, scope }: v.InferOutput<typeof Limit>): string | undefined {
  if (kind === "session") return "Session";
  if (kind === "weekly_all") return "Weekly";
  const model = scope?.model?.display_name;
  return kind.startsWith("weekly") && model ? `Weekly ${model}` : undefined;
}

export const claudeUsage: AgentUsage = {
  log: {
    kind: "lines",
    files({ id, transcript }) {
      const [folder, name] = transcript
        ? [dirname(transcript), basename(transcript, ".jsonl")]
        : [".claude/projects", `*/${id}`];
      return [`${name}.jsonl`, `${name}/subagents/**/*.jsonl`].map((glob) => ({ folder, glob }));
    },
    marker: '"output_tokens"',
    record(line) {
      const parsed = v.safeParse(Reply, line);
      if (!parsed.success) return undefined;
      const { timestamp: at, isSidechain: delegated, message } = parsed.output;
      const { id, model, usage } = message;
      const tokens = {
        input: usage.input_tokens,
        output: usage.output_tokens,
        cacheRead: usage.cache_read_input_tokens,
        cacheWrite: usage.cache_creation_input_tokens,
        cost: 0,
      };
      return { id, at, tokens, model, delegated };
    },
  },
  quota: {
    host: "api.anthropic.com",
    baseUrl: { variable: "ANTHROPIC_BASE_URL", fallback: "https://api.anthropic.com" },
    path: "/api/oauth/usage",
    headers: () => ({ "anthropic-beta": "oauth-2025-04-20", "user-agent": "claude-code/2.1.358 (jackin)" }),
    windows(reply) {
      const quota = v.parse(Quota, reply);
      const found = new Map<string, v.InferOutput<typeof Window>>();
      for (const [key, label] of Object.entries(NAMED_WINDOWS)) {
        const window = v.safeParse(Window, quota[key]);
        if (window.success) found.set(label, window.output);
      }
      for (const entry of quota.limits) {
        const limit = v.safeParse(Limit, entry);
        const label = limit.success && limitLabel(limit.output);
        if (label) found.set(label, { utilization: limit.output.percent, resets_at: limit.output.resets_at });
      }
      return [...found].map(([label, { utilization, resets_at }]) => ({
        label,
        usedPercent: utilization,
        resetsAt: resets_at,
        lengthMs: label === "Session" ? 5 * HOUR : WEEK,
      }));
    },
  },
};
