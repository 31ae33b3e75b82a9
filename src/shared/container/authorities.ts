/** Where a container finds the host's extra certificate authorities. */
export const AUTHORITIES = {
  /** Read-only, and there only if the host has any. */
  folder: "/jackin/authorities",
  extra: "/jackin/authorities/extra.pem",
  /** The image's own and the extra ones, for programs whose setting replaces their list. The capsule writes it. */
  bundle: "/jackin/run/authorities.pem",
} as const;
