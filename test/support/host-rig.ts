import { serveHostActions } from "../../src/capsule/transfers/serve.ts";
import { ExportFile } from "../../src/shared/protocol/messages/exports.ts";
import { OpenUrl } from "../../src/shared/protocol/messages/host.ts";
import { receiveVerified } from "../../src/shared/protocol/transfer.ts";
import { Signal } from "../../src/shared/signal.ts";
import { linkPair } from "./link-pair.ts";
import { Sandbox } from "./sandbox.ts";
import { UiRig } from "./ui-rig.ts";
import { until } from "./wait.ts";

/** The capsule's UI with its host actions, on real files, and the test in the place of the host. */
export async function withScriptedHost({ cols = 80, hostActions = true } = {}) {
  const sandbox = new Sandbox();
  const rig = await UiRig.start({ cols });
  const { ui, clock } = rig;
  const { client: host, server } = linkPair({ clock });
  const clients = { attached: new Signal(), input: new Signal() };
  sandbox.defer(() => server.destroy());
  const runFolder = `${sandbox.root}/run`;
  const got = { urls: [], files: [] };
  Object.assign(ui, { instance: { ...ui.instance, workdir: sandbox.project } });
  Object.assign(ui.display.client, { hostActions });
  Object.assign(rig.link, { call: server.call.bind(server), open: server.open.bind(server) });
  rig.pane.cwd = () => sandbox.project;
  const discardImages = serveHostActions({ ui, clients, runFolder });
  clients.attached.emit({ link: server });
  host.handle(OpenUrl, ({ url }) => ({ notice: `opened ${got.urls.push(url)}` }));
  host.accept(ExportFile, async ({ name, size, afterwards }, stream) => {
    await receiveVerified(stream, () => {}, { size, clock });
    stream.end({ notice: `exported ${got.files.push(`${name} ${size} ${afterwards}`)}` });
  });
  return Object.assign(rig, {
    sandbox,
    host,
    got,
    runFolder,
    discardImages,
    shows: (text: string) =>
      until(
        () => rig.settle().then(() => rig.text.includes(text)),
        () => `"${text}" in:\n${rig.text}`,
      ),
    [Symbol.asyncDispose]: () => sandbox.dispose(),
  });
}
