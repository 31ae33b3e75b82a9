import type { Suite } from "./report.ts";

export const SUITES: Record<string, () => Promise<{ default: Suite }>> = {
  flood: () => import("./mux/flood.ts"),
  latency: () => import("./mux/latency.ts"),
  footprint: () => import("./mux/footprint.ts"),
  actions: () => import("./actions.ts"),
  launch: () => import("./launch.ts"),
  fleet: () => import("./fleet.ts"),
  transfers: () => import("./transfers.ts"),
  status: () => import("./status.ts"),
  startup: () => import("./startup.ts"),
  commands: () => import("./commands.ts"),
  usage: () => import("./usage.ts"),
  gateway: () => import("./gateway.ts"),
  isolate: () => import("./isolate.ts"),
  ports: () => import("./ports.ts"),
};
