const CONSTRUCT =
  /(?<=[\s="'])(?:(?:index\.)?docker\.io\/)?projectjackin\/construct(?::[^\s@"']+)?(?:@[^\s"']+)?(?![^\s"'])/g;
// The instructions that can name an image, each with its continuation lines.
const NAMING = /^[ \t]*(?:FROM|ARG|COPY)(?=[\s\\])(?:.*\\[ \t]*\r?\n)*.*/gim;

/** A role's Dockerfile with `base` wherever it names the Rust jackin's base image, in any version. */
export function withBase(dockerfile: string, base: string): string {
  return dockerfile.replace(NAMING, (instruction) => instruction.replace(CONSTRUCT, () => base));
}
