import { greet } from "../../src/shared/protocol/messages/hello.ts";
import { ReadSession } from "../../src/shared/protocol/messages/sessions.ts";
import { ExplainStatus, ReadStatus, StatusChanged } from "../../src/shared/protocol/messages/status.ts";
import { connectLink } from "../../src/shared/protocol/socket.ts";
import { until } from "./wait.ts";

/** A controller's connection that keeps every status record that it is pushed. */
export async function watchStatus(socket: string) {
  const link = await connectLink(socket);
  const history = [];
  link.on(StatusChanged, (status) => history.push(status));
  await greet(link, "controller");
  history.unshift(...(await link.call(ReadStatus, { watch: true })).sessions);
  const latest = (id: number) => history.findLast((status) => status.id === id);
  return {
    link,
    latest,
    /** A session's states so far, without repeats. */
    states: (id: number): string[] =>
      history
        .flatMap((status) => (status.id === id ? [status.state] : []))
        .filter((state, index, all) => state !== all[index - 1]),
    /** Resolves to a session's record once it has these values. */
    async reaches(id: number, wanted: object, timeoutMs?: number) {
      try {
        const matches = () => latest(id) && Bun.deepMatch(wanted, latest(id)) && latest(id);
        return await until(matches, JSON.stringify(wanted), timeoutMs);
      } catch (error) {
        const [evidence, { text }] = [await link.call(ExplainStatus, { id }), await link.call(ReadSession, { id })];
        throw new Error(`${error.message}\n${JSON.stringify({ ...evidence, rows: undefined })}\n${text}`);
      }
    },
    [Symbol.dispose]: () => link.destroy(),
  };
}
