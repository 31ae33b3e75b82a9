import { basename, dirname, resolve } from "node:path";
import * as v from "valibot";
import { type AgentUsage, Count, DAY, IsoTime, Percent, WEEK } from "./usage.ts";

const Reply = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    type: v.literal("token_usage_record"),
    timestamp: IsoTime,
    payload: v.object({
      response_id: v.string(),
      thread_id: v.optional(v.string()),
      session_id: v.optional(v.string()),
      model: v.nullish(v.string()),
      usage: v.object({
        input_tokens: Count,
        cached_input_tokens: Count,
        cache_write_input_tokens: Count,
        output_tokens: Count,
      }),
    }),
  }),
);

const Window = v.nullish(
  v.object({ used_percent: Percent, reset_at: v.nullish(v.number()), limit_window_seconds: v.nullish(v.number()) }),
);
const Quota = v.object({ rate_limit: v.nullish(v.object({ primary_window: Window, secondary_window: Window })) });
const Login = v.object({ tokens: v.object({ account_id: v.string() }) });

/** A plan with a single window has it as the primary one, whatever its length. */
function windowLabel(lengthMs: number | null, index: number): string {
  if (lengthMs === null) return index === 0 ? "Session" : "Weekly";
  return lengthMs < DAY ? "Session" : lengthMs < WEEK ? "Daily" : lengthMs < 4 * WEEK ? "Weekly" : "Monthly";
}

/** `2027/01/02` for each day. The folders are named in local time, hence a day more at each end. */
function dayFolders(since: number, now: number): string[] {
  const days = Math.floor(now / DAY) - Math.floor(since / DAY) + 3;
  return Array.from({ length: days }, (_, day) =>
    new Date(since + (day - 1) * DAY).toISOString().slice(0, 10).replaceAll("-", "/"),
  );
}

export const codexUsage: AgentUsage = {
  log: {
    kind: "lines",
    files({ id, transcript }, since, now) {
      const sessions = transcript ? resolve(transcript, "../../../..") : ".codex/sessions";
      const own = transcript
        ? { folder: dirname(transcript), glob: basename(transcript) }
        : { folder: sessions, glob: `*/*/*/rollout-*-${id}.jsonl` };
      // Each subagent has a file of its own, which names the session that it serves.
      const heading = `"session_id":"${id}"`;
      return [
        own,
        ...dayFolders(since, now).map((day) => ({ folder: `${sessions}/${day}`, glob: "*.jsonl", heading })),
      ];
    },
    marker: '"token_usage_record"',
    record(line) {
      const parsed = v.safeParse(Reply, line);
      if (!parsed.success) return undefined;
      const { response_id: id, thread_id, session_id, model, usage } = parsed.output.payload;
      const { cached_input_tokens: cacheRead, cache_write_input_tokens: cacheWrite } = usage;
      // OpenAI's input count includes the cached part.
      const input = Math.max(0, usage.input_tokens - cacheRead - cacheWrite);
      const tokens = { input, output: usage.output_tokens, cacheRead, cacheWrite, cost: 0 };
      return {
        id,
        at: parsed.output.timestamp,
        tokens,
        model: model ?? undefined,
        delegated: thread_id !== session_id,
      };
    },
  },
  quota: {
    host: "chatgpt.com",
    baseUrl: { variable: "CHATGPT_BASE_URL", fallback: "https://chatgpt.com/backend-api" },
    path: "/wham/usage",
    headers: (login): Record<string, string> =>
      v.is(Login, login) ? { "chatgpt-account-id": login.tokens.account_id } : {},
    windows(reply) {
      const limits = v.parse(Quota, reply).rate_limit;
      return [limits?.primary_window, limits?.secondary_window].flatMap((window, index) => {
        if (!window) return [];
        const lengthMs = window.limit_window_seconds ? window.limit_window_seconds * 1000 : null;
        const resetsAt = window.reset_at ? window.reset_at * 1000 : null;
        return { label: windowLabel(lengthMs, index), usedPercent: window.used_percent, resetsAt, lengthMs };
      });
    },
  },
};
