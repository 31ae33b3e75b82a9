import { isatty } from "node:tty";
import { cancelled } from "../../shared/errors.ts";

/** Whether there is a person to ask. Check it before any prompt; each rejects with `cancelled` on Esc or Ctrl+C. */
export function isInteractive(): boolean {
  return isatty(0) && isatty(1) && process.env.TERM !== "dumb";
}

export interface Question {
  message: string;
  /** Lines shown with the question. */
  detail?: string | undefined;
}

export interface Option<T> {
  label: string;
  hint?: string | undefined;
  value: T;
}

async function prompt(question: Question, options: object): Promise<unknown> {
  const { consola } = await import("consola");
  const text = [question.message, question.detail].filter(Boolean).join("\n");
  return consola.prompt(text, { ...options, cancel: "reject" }).catch(() => Promise.reject(cancelled()));
}

/** `y` and `n` answer at once; Enter takes `initial`, which defaults to no. */
export async function confirm(question: Question & { initial?: boolean }): Promise<boolean> {
  return (await prompt(question, { type: "confirm", initial: question.initial ?? false })) === true;
}

/** Arrows move and Enter picks; the first option is preselected. */
export async function select<T>(question: Question & { options: readonly Option<T>[] }): Promise<T> {
  const options = question.options.map((option, index) => ({ ...option, value: String(index) }));
  return (question.options[Number(await prompt(question, { type: "select", options }))] as Option<T>).value;
}

export async function ask(question: Question & { initial?: string | undefined }): Promise<string> {
  return String((await prompt(question, { type: "text", initial: question.initial })) ?? "");
}
