import { standardTty } from "../../shared/attach/tty.ts";

export const SMALLEST_CONSOLE = { cols: 40, rows: 15 } as const;

/** Whether stdin and stdout are a terminal that the console can be drawn on. */
export function fitsConsole(): boolean {
  const size = process.env.TERM === "dumb" ? undefined : standardTty()?.size();
  return size !== undefined && size.cols >= SMALLEST_CONSOLE.cols && size.rows >= SMALLEST_CONSOLE.rows;
}
