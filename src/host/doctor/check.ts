export interface Finding {
  status: "ok" | "warn" | "fail" | "skip";
  message: string;
  /** What to do about it. */
  hint?: string | undefined;
}
