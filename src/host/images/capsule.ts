import { CONTAINER } from "../../shared/container/paths.ts";

const LIB = `${CONTAINER.runtime}/lib`;

/** Runs the capsule in a derived image, through its own loader and with no shell between. */
export function capsuleCommand(...args: string[]): string[] {
  return [`${LIB}/ld.so`, "--library-path", LIB, `${LIB}/jackin-capsule`, ...args];
}
