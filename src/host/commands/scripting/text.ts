import { usageError } from "../../../shared/errors.ts";

/** Linux lets one argument have 128 KiB, and most agents take their prompt as one. */
const MAX_PROMPT_BYTES = 120_000;

/** The text itself, or stdin's for `-`, without a BOM, CRs before line ends, or the line end at its end. */
export async function readText(typed: string, maxBytes: number, what: string): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of typed === "-" ? Bun.stdin.stream() : [Buffer.from(typed)]) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) {
      throw usageError(`${what} is longer than ${maxBytes} bytes.`, "Put it in a file in the project, and name that.");
    }
  }
  const text = new TextDecoder().decode(Buffer.concat(chunks)).replaceAll("\r\n", "\n");
  if (typed !== "-") return text;
  if (text.includes("\0")) throw usageError(`${what} holds a NUL byte, as UTF-16 does.`, "Save it as UTF-8.");
  return text.replace(/\n$/, "");
}

export async function readPrompt(typed: string): Promise<string> {
  const prompt = (await readText(typed, MAX_PROMPT_BYTES, "The prompt")).trim();
  if (prompt) return prompt;
  throw usageError("The prompt is empty.", "Give the task as --prompt TEXT, or on stdin with --prompt -.");
}
