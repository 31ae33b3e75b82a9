import { defineCommand } from "../src/shared/cli/command.ts";
import { note } from "../src/shared/cli/output.ts";
import { compileCapsule, compileHost, HOST_ARCH, HOST_TARGET, packCapsule } from "./lib/compile.ts";
import { CAPSULE, JACKIN } from "./lib/root.ts";
import { runScript } from "./lib/script.ts";

const FAST_COMPRESSION = 1;

await runScript(
  "build",
  "Compile dist/jackin and dist/jackin-capsule for this machine.",
  defineCommand({
    flags: {
      capsule: { choices: ["x64", "arm64"], help: "The engine's architecture, if it differs from this machine's" },
      out: { value: "FOLDER", help: "Where to write them (default: dist)" },
      "capsule-only": { help: "Leave dist/jackin as it is" },
    },
    examples: ["bun run build", "bun run build --capsule arm64"],
    async run({ flags }) {
      const arch = flags.capsule ?? HOST_ARCH;
      const [jackin, capsule] = flags.out ? [`${flags.out}/jackin`, `${flags.out}/jackin-capsule`] : [JACKIN, CAPSULE];
      await compileCapsule(arch, capsule);
      if (flags["capsule-only"]) return;
      await compileHost(HOST_TARGET, jackin, [await packCapsule(arch, capsule, FAST_COMPRESSION)]);
      note(`Built jackin and jackin-capsule in ${flags.out ?? "dist"}.`);
    },
  }),
);
