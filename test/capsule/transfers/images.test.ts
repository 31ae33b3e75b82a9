import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { ImageUpload, StageImage } from "../../../src/shared/protocol/messages/images.ts";
import { sendVerified, TRANSFER_IDLE_MS } from "../../../src/shared/protocol/transfer.ts";
import { png } from "../../support/desktop.ts";
import { outcomeOf } from "../../support/fake-capsule.ts";
import { withScriptedHost } from "../../support/host-rig.ts";
import { until } from "../../support/wait.ts";

const staged = ({ runFolder }) => (existsSync(`${runFolder}/clipboard`) ? readdirSync(`${runFolder}/clipboard`) : []);
const stage = (rig, delivery, attachment = png(), format = "png") =>
  outcomeOf(rig.host.call(StageImage, { format, delivery }, { attachment }));

/** Starts an upload that sends nothing yet. */
async function begin(rig, size = 100) {
  const before = staged(rig).length;
  const stream = rig.host.open(ImageUpload, { format: "png", delivery: "paste", size });
  await until(() => staged(rig).length > before, "the draft");
  await until(() => rig.settle(200).then(() => rig.text.split("Staging").length > before + 1), "its progress");
  return stream;
}

test("an image is private, pasted as the pane asks, and deleted at the end", async () => {
  await using rig = await withScriptedHost();
  await rig.print("\x1b[?2004h");
  const image = png(1_000_000);
  const size = image.length;
  await sendVerified(rig.host.open(ImageUpload, { format: "png", delivery: "paste", size }), [image], {
    size,
    clock: rig.clock,
  });
  const path = `${rig.runFolder}/clipboard/${staged(rig)}`;
  expect(rig.pane.input).toBe(`\x1b[200~${path}\x1b[201~`);
  expect(readFileSync(path).equals(image)).toBe(true);
  expect([path, `${rig.runFolder}/clipboard`].map((each) => statSync(each).mode & 0o777)).toEqual([0o600, 0o700]);
  rig.discardImages();
  expect(staged(rig)).toEqual([]);
});

test("a bad image is refused, and nothing is pasted past a dialog", async () => {
  await using rig = await withScriptedHost({ cols: 140 });
  expect(await stage(rig, "paste", Buffer.alloc(0))).toBe("empty");
  expect(await stage(rig, "paste", png(), "gif")).toBe("signature-mismatch");
  expect(staged(rig)).toEqual([]);
  await rig.type("\x1c");
  expect([await stage(rig, "replace"), await stage(rig, "paste")]).toEqual(["not-a-pane", "done"]);
  await rig.shows("no pane could take it");
  expect(rig.pane.input).toBe("");
});

test("INV-D15: of two transfers, only the one idle for the whole timeout is dropped", async () => {
  await using rig = await withScriptedHost();
  const [idle, busy] = [await begin(rig), await begin(rig)];
  await Promise.all([idle.write(Buffer.alloc(10)), busy.write(Buffer.alloc(20))]);
  await rig.shows("10%");
  await rig.shows("20%");
  rig.clock.advance(TRANSFER_IDLE_MS / 2);
  await busy.write(Buffer.alloc(30));
  await rig.shows("50%");
  expect(idle.signal.aborted).toBe(false);
  rig.clock.advance(TRANSFER_IDLE_MS / 2);
  await until(() => idle.signal.aborted && staged(rig).length === 1, "the expiry");
  expect([idle.signal.reason.code, busy.signal.aborted]).toEqual(["idle", false]);
});

test("a click or the menu cancels a transfer, and keys go through meanwhile", async () => {
  await using rig = await withScriptedHost();
  for (const cancel of [() => rig.click(rig.find("Click to cancel")), () => rig.choose("Cancel transfer")]) {
    const stream = await begin(rig);
    await rig.type("k");
    await cancel();
    await until(() => stream.signal.aborted && staged(rig).length === 0, "the cancel");
    await rig.settle();
    expect([stream.signal.reason.code, rig.text.includes("Staging")]).toEqual(["cancelled", false]);
  }
  expect(rig.pane.input).toBe("kk");
});
