import { JackinError } from "../../shared/errors.ts";
import { authorityVariables } from "./authorities.ts";
import { type Proxies, proxyUrls } from "./upstream.ts";

const SECRET = "jackin-authorities";
const MOUNTED_AT = "/run/jackin-authorities.pem";

const HERE_DOCUMENT = /(?<=\s)\d*<<-?(["']?)([A-Za-z_]\w*)\1(?=\s|$)/g;

interface Instruction {
  /** In upper case. Empty for a comment or a blank line. */
  keyword: string;
  /** With its continuation lines and here-documents. */
  text: string;
}

function instructions(dockerfile: string): Instruction[] {
  const continues = /^#\s*escape\s*=\s*`/im.test(dockerfile) ? /`\s*$/ : /\\\s*$/;
  const isFiller = (line: string): boolean => /^\s*(?:#|$)/.test(line);
  const lines = dockerfile.split(/\r?\n/).values();
  const found: Instruction[] = [];
  for (const first of lines) {
    const own = [first];
    const takeUntil = (isLast: (line: string) => boolean): void => {
      for (const line of lines) {
        own.push(line);
        if (isLast(line)) return;
      }
    };
    const keyword = /^\s*([a-z]+)/i.exec(first)?.[1]?.toUpperCase() ?? "";
    if (keyword && continues.test(first)) takeUntil((line) => !isFiller(line) && !continues.test(line));
    if (["RUN", "COPY", "ADD"].includes(keyword)) {
      for (const [, , word] of own.join("\n").matchAll(HERE_DOCUMENT)) takeUntil((line) => line.trim() === word);
    }
    found.push({ keyword, text: own.join("\n") });
  }
  return found;
}

/** The Dockerfile and flag with which every `RUN` trusts `bundle`. A mount is in no layer, and `ARG` ends with the build. */
export function lendAuthorities(
  dockerfile: string,
  bundle: string,
  how: "secret" | "volume",
): { dockerfile: string; flag: string } {
  const variables = Object.entries(authorityVariables(MOUNTED_AT)).map(([name, path]) => `${name}=${path}`);
  const mount = `--mount=type=secret,id=${SECRET},target=${MOUNTED_AT},mode=0444`;
  const extend = ({ keyword, text }: Instruction): string[] => {
    if (keyword === "FROM") return [text, `ARG ${variables.join(" ")}`];
    return [keyword === "RUN" && how === "secret" ? text.replace(/run/i, `$& ${mount}`) : text];
  };
  return {
    dockerfile: instructions(dockerfile).flatMap(extend).join("\n"),
    // `z` gives the file, which is in our cache, an SELinux label that containers may read.
    flag: how === "secret" ? `--secret=id=${SECRET},src=${bundle}` : `--volume=${bundle}:${MOUNTED_AT}:ro,z`,
  };
}

/** Builders keep proxy variables out of an image's history only while its Dockerfile does not declare them. */
export function assertPasswordStaysOut(dockerfile: string, proxies: Proxies): void {
  if (!proxyUrls(proxies).some(({ username }) => username)) return;
  for (const { keyword, text } of instructions(dockerfile)) {
    const name = keyword === "ARG" && /(?<=\s)https?_proxy(?![^\s=\\])/i.exec(text)?.[0];
    if (!name) continue;
    throw new JackinError(
      "proxy-in-image",
      `ARG ${name} in the Dockerfile would store your proxy's password in the image.`,
      {
        fix: "Remove that line, and any ENV that copies it. Every RUN gets the proxy without them.",
      },
    );
  }
}
