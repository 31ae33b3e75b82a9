import { HISTORY, PLAN_FORMAT, planPath, type SetupPlan } from "../../shared/agents/handoff.ts";
import { CONTAINER } from "../../shared/container/paths.ts";
import { readStored } from "../../shared/files.ts";

/** The container's folders that set-up reads and writes. */
export interface Places {
  home: string;
  state: string;
  config: string;
  history: string;
  hooks: string;
}

export const PLACES: Places = { ...CONTAINER, history: HISTORY };

export function readPlan({ config }: Places): SetupPlan {
  const none = { folders: [], mountedHomes: [], git: { dco: false, coauthor: false }, marketplaces: [], plugins: [] };
  return readStored(planPath(config), PLAN_FORMAT) ?? none;
}
