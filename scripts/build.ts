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
      "capsule-only": { help: "Leave dist/jackin as it is" },
    },
    examples: ["bun run build", "bun run build --capsule arm64"],
    async run({ flags }) {
      const arch = flags.capsule ?? HOST_ARCH;
      await compileCapsule(arch, CAPSULE);
      if (flags["capsule-only"]) return;
      await compileHost(HOST_TARGET, JACKIN, [await packCapsule(arch, CAPSULE, FAST_COMPRESSION)]);
      note("Built dist/jackin and dist/jackin-capsule.");
    },
  }),
);
