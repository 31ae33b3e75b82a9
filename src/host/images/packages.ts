import { codeOf, JackinError } from "../../shared/errors.ts";
import { LABEL } from "../engine/spec.ts";
import type { Builder } from "./builder.ts";

const NO_APT = "This image has no apt-get";

/** `packages` must hold nothing that a shell would act on. */
export async function addPackages(
  builder: Builder,
  image: string,
  packages: readonly string[],
  tag: string,
  rebuild: boolean,
): Promise<string> {
  const Dockerfile = `FROM ${image}
USER 0:0
RUN command -v apt-get >/dev/null || { printf 'This image %s\\n' 'has no apt-get'; exit 1; }; \\
    apt-get update \\
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ${packages.join(" ")} \\
 && rm -rf /var/lib/apt/lists/*
`;
  const options = { labels: { [LABEL.image]: "role" }, noCache: rebuild };
  try {
    await builder.ensure(tag, (build) => build({ Dockerfile }, () => options), rebuild);
  } catch (error) {
    if (!(error instanceof JackinError) || codeOf(error) !== "build-failed") throw error;
    const { detail = "" } = error;
    let fix = "Check the names in tools.packages, and that the engine reaches Debian's servers.";
    if (detail.includes(NO_APT)) fix = "Use a role that is based on Debian or Ubuntu, or remove tools.packages.";
    throw new JackinError("packages-failed", `These packages were not installed: ${packages.join(", ")}.`, {
      detail,
      fix,
    });
  }
  return tag;
}
