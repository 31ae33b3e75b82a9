import { CONTAINER } from "../container/paths.ts";

/**
 * OpenCode sends no OSC 7501, so this reports for it. It is a plugin of the interface, not of the server: those
 * hold up the start until a package install ends, and cannot tell which conversation is on the screen.
 */
export const STATUS_PLUGIN = `export default {
  id: "jackin.status",
  async tui(api) {
    const parents = new Map();
    const endings = new Map();
    let sent = "";
    let queue = Promise.resolve();
    const rootOf = (id) => (parents.get(id) ? rootOf(parents.get(id)) : id);

    function describe() {
      const shown = api.route.current.params?.sessionID;
      if (!shown) return ["--event=idle"];
      const id = rootOf(shown);
      const family = [id, ...[...parents.keys()].filter((child) => rootOf(child) === id)];
      const { session } = api.state;
      const [permission] = family.flatMap((member) => session.permission(member));
      const [question] = family.flatMap((member) => session.question(member));
      const asked = permission
        ? \`approve \${permission.permission}: \${permission.patterns.join(" ")}\`
        : question?.questions[0]?.question;
      const busy = (session.status(id)?.type ?? "idle") !== "idle";
      const [state, message] = asked ? ["blocked", asked] : busy ? ["working"] : (endings.get(id) ?? ["idle"]);
      return ["--event=" + state, "--conversation=" + id, ...(message ? ["--message=" + message.slice(0, 1000)] : [])];
    }

    function report() {
      const words = describe();
      if (sent === words.join()) return;
      sent = words.join();
      const argv = ["${CONTAINER.capsule}", "report-event", ...words];
      queue = queue.then(() => Bun.spawn(argv, { stdio: ["ignore", "ignore", "ignore"] }).exited).catch(() => {});
    }

    // A moment later, when the interface has taken the event in.
    const on = (type, note) =>
      api.event.on(type, ({ properties }) => {
        note?.(properties);
        setTimeout(report, 0);
      });
    for (const type of ["session.created", "session.updated"]) {
      on(type, ({ info }) => info.parentID && parents.set(info.id, info.parentID));
    }
    const busy = new Set();
    on("session.status", ({ sessionID, status }) => {
      if (status.type === "idle") busy.delete(sessionID);
      else if (!busy.has(sessionID)) busy.add(sessionID) && endings.set(sessionID, ["done"]);
    });
    on("session.error", ({ sessionID, error }) => {
      if (error?.name === "ContextOverflowError") return;
      endings.set(sessionID, error?.name === "MessageAbortedError" ? ["idle"] : ["error", error?.data?.message]);
    });
    on("permission.replied", ({ sessionID, reply }) => reply === "reject" && endings.set(sessionID, ["idle"]));
    on("question.rejected", ({ sessionID }) => endings.set(sessionID, ["idle"]));
    on("message.part.updated", ({ part }) => part.type === "step-start" && endings.set(part.sessionID, ["done"]));
    for (const type of ["permission.asked", "question.asked", "question.replied"]) on(type);
    // Going to another conversation is no event.
    const timer = setInterval(report, 1000);
    api.lifecycle.onDispose(() => clearInterval(timer));
  },
};
`;
