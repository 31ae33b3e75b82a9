import type { Program } from "../../shared/cli/run.ts";
import { config } from "./config/index.ts";
import { net } from "./net/index.ts";
import { role } from "./role/index.ts";
import { workspace } from "./workspace/index.ts";

export const jackin: Program = {
  name: "jackin",
  summary: "Run coding agents with approvals off, each in its own container.",
  examples: ["jackin load", "jackin hardline"],
  onDebug: async () => (await import("../diagnostics/run-log.ts")).startDebugging(),
  commands: {
    console: { summary: "See and steer all instances; also `jackin` alone", load: () => import("./console.ts") },
    load: { summary: "Start an agent in a container, or recover a dead one", load: () => import("./load.ts") },
    hardline: { summary: "Return to a running instance", load: () => import("./hardline.ts") },
    status: { summary: "List instances", aliases: ["ps"], load: () => import("./status.ts") },
    usage: { summary: "Show token totals and quota", load: () => import("./usage.ts") },
    run: { summary: "Have an agent answer one prompt, then clean up", load: () => import("./scripting/run.ts") },
    send: { summary: "Paste text into a pane, then press Enter", load: () => import("./scripting/send.ts") },
    read: { summary: "Print a pane's text", load: () => import("./scripting/read.ts") },
    wait: { summary: "Wait for an agent's state or a pane's text", load: () => import("./scripting/wait.ts") },
    exec: { summary: "Run a command in an instance", load: () => import("./scripting/exec.ts") },
    events: { summary: "Print changes of state as JSON lines", load: () => import("./scripting/events.ts") },
    resume: { summary: "Bring instances back after a reboot or crash", load: () => import("./scripting/resume.ts") },
    forward: { summary: "Reach an instance's server from this machine", load: () => import("./forward.ts") },
    diff: { summary: "Show an isolated instance's work", load: () => import("./diff.ts") },
    merge: { summary: "Bring an isolated instance's work into your repository", load: () => import("./merge.ts") },
    eject: { summary: "Remove an instance's container, and keep its state", load: () => import("./eject.ts") },
    exile: { summary: "Eject every instance", load: () => import("./exile.ts") },
    purge: { summary: "Delete an ejected instance's state", load: () => import("./purge.ts") },
    prune: { summary: "Delete finished instances, unused images or caches", load: () => import("./prune.ts") },
    login: { summary: "Sign in to an agent once, for every instance", load: () => import("./login.ts") },
    logout: { summary: "Remove what `login` stored", load: () => import("./logout.ts") },
    net,
    workspace,
    config,
    role,
    doctor: { summary: "Check that this machine is ready", load: () => import("./doctor.ts") },
    completion: { summary: "Print a shell's completion script", load: () => import("./completion.ts") },
    complete: {
      summary: "List what a word can become",
      hidden: true,
      load: async () => ({ default: (await import("./complete.ts")).completeCommand(jackin) }),
    },
    relay: {
      summary: "Serve an instance's host ports and SSH agent",
      hidden: true,
      load: () => import("./background/relay.ts"),
    },
    "proxy-relay": {
      summary: "Carry a gateway's connections to a proxy on the loopback",
      hidden: true,
      load: () => import("./background/proxy-relay.ts"),
    },
    "keep-awake": {
      summary: "Keep a Mac awake for its instances",
      hidden: true,
      load: () => import("./background/keep-awake.ts"),
    },
    "fetch-agent": {
      summary: "Fetch the latest release of an agent",
      hidden: true,
      load: () => import("./background/fetch-agent.ts"),
    },
  },
};
