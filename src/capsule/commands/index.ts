import type { Program } from "../../shared/cli/run.ts";

export const capsule: Program = {
  name: "jackin-capsule",
  summary: "The terminal multiplexer inside a jackin container.",
  examples: ["jackin-capsule status"],
  load: () => import("./attach.ts"),
  commands: {
    daemon: { summary: "Run the multiplexer", load: () => import("./daemon.ts") },
    attach: { summary: "Show it in this terminal (the default)", load: () => import("./attach.ts") },
    "new": { summary: "Attach with a new tab", load: () => import("./new.ts") },
    session: {
      summary: "Open, read, feed or end a session",
      examples: ["jackin-capsule session read 1"],
      commands: {
        "new": { summary: "Open a tab that does not take the focus", load: () => import("./session/new.ts") },
        read: { summary: "Print a pane's text", load: () => import("./session/read.ts") },
        send: { summary: "Paste text into a pane, then press Enter", load: () => import("./session/send.ts") },
        kill: { summary: "End a session", load: () => import("./session/kill.ts") },
      },
    },
    status: {
      summary: "List the sessions and their states",
      load: () => import("./status.ts"),
      commands: {
        explain: { summary: "Show the evidence for a session's state", load: () => import("./session/explain.ts") },
      },
    },
    "report-event": { summary: "Report this pane's state", load: () => import("./report-event.ts") },
    snapshot: { summary: "Print tabs and panes as JSON", load: () => import("./snapshot.ts") },
    agents: { summary: "List the tabs' codenames", load: () => import("./agents.ts") },
    "token-usage": { summary: "Print token totals as JSON", load: () => import("./usage/tokens.ts") },
    usage: {
      summary: "Read the accounts' quota",
      examples: ["jackin-capsule usage accounts"],
      commands: { accounts: { summary: "Print quota windows as JSON", load: () => import("./usage/accounts.ts") } },
    },
    connect: { summary: "Join stdin and stdout to a host through the gateway", load: () => import("./connect.ts") },
    "attach-proxy": {
      summary: "Relay the operator socket over stdin and stdout",
      load: () => import("./attach-proxy.ts"),
    },
    "offer-link": { summary: "Offer a link to the operator", load: () => import("./internal/offer-link.ts") },
    enter: {
      summary: "Run a shell or command as the operator",
      hidden: true,
      load: () => import("./internal/enter.ts"),
    },
    headless: {
      summary: "Have an agent answer one prompt",
      hidden: true,
      load: () => import("./internal/headless.ts"),
    },
    prepare: {
      summary: "Set up an agent that is about to start",
      hidden: true,
      load: () => import("./internal/prepare.ts"),
    },
    tool: { summary: "Find the project's version of a tool", hidden: true, load: () => import("./internal/tool.ts") },
    "set-up": {
      summary: "Run the project's set-up commands",
      hidden: true,
      load: () => import("./internal/set-up.ts"),
    },
    work: { summary: "Report the work in an isolated mount", hidden: true, load: () => import("./internal/work.ts") },
    gateway: { summary: "Run the egress and credential proxy", hidden: true, load: () => import("./gateway.ts") },
  },
};
