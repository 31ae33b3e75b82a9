// `bun run build` finds this file. It is no package script, because for a package that has one named "build",
// `npm install -g GIT_URL` starts a second global install, which wrecks the first.
import "./scripts/build.ts";
