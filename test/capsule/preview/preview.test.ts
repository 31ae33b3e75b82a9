import { expect, test } from "bun:test";
import * as fc from "fast-check";
import * as v from "valibot";
import { Screen } from "../../../src/capsule/panes/screen.ts";
import { pictureOf } from "../../../src/capsule/preview/picture.ts";
import { servePreviews } from "../../../src/capsule/preview/serve.ts";
import { drawPicture } from "../../../src/host/console/picture.ts";
import { systemClock } from "../../../src/shared/clock.ts";
import { Grid } from "../../../src/shared/compositor/grid.ts";
import { NextPicture } from "../../../src/shared/protocol/messages/preview.ts";
import { Signal } from "../../../src/shared/signal.ts";
import { textOf } from "../../support/console-rig.ts";
import { linkPair } from "../../support/link-pair.ts";

function pane(text = "", cols = 20, rows = 4) {
  const screen = new Screen({ cols, rows, clock: systemClock, palette: () => ({}) });
  screen.feed(Buffer.from(text));
  return Object.assign(screen, { exited: new Signal(), exit: undefined });
}

function connect(panes, role = "observer") {
  const { client, server } = linkPair();
  const clients = { connected: new Signal() };
  servePreviews({ clients, sessions: { get: (id) => panes[id - 1], list: () => [] }, clock: systemClock });
  clients.connected.emit({ link: server, role });
  return client;
}

test("a preview at the pane's size has the pane's text and styles", () => {
  const pieces = [
    "ab",
    " ",
    "   ",
    "漢",
    "👩‍💻",
    "é",
    "─",
    "\r\n",
    "\x1b[31m",
    "\x1b[44m",
    "\x1b[1;7m",
    "\x1b[38;2;1;2;3m",
    "\x1b[m",
  ];
  const check = (parts: string[]) => {
    const screen = pane(parts.join(""));
    const [own, previewed] = [new Grid(20, 4), new Grid(20, 4)];
    const area = { x: 0, y: 0, cols: 20, rows: 4 };
    screen.paint(own, area);
    const { picture } = v.parse(NextPicture.result, { digest: 0, picture: pictureOf(screen) });
    drawPicture(previewed, area, picture);
    const styles = (grid: Grid) => {
      for (let y = 0; y < 4; y++) grid.mend(y);
      return grid.cells.filter((_, at) => at % 3 > 0);
    };
    expect(styles(previewed)).toEqual(styles(own));
    expect(textOf(previewed)).toEqual(textOf(own));
  };
  fc.assert(fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 40, size: "max" }), check), {
    seed: 9,
    numRuns: 60,
  });
});

test("a preview takes no changed row away from the attached client", () => {
  const screen = pane("one");
  const grid = new Grid(20, 4);
  const area = { x: 0, y: 0, cols: 20, rows: 4 };
  screen.paint(grid, area);
  screen.feed(Buffer.from("\r\ntwo\r\n"));
  pictureOf(screen);
  screen.paint(grid, area);
  expect(textOf(grid)).toEqual(["one", "two", "", ""]);
});

test("the next picture waits for a change that shows, and gives way to a later call or the pane's end", async () => {
  const panes = [pane("one"), pane("other")];
  const link = connect(panes);
  const { digest } = await link.call(NextPicture, { id: 1 });
  const next = link.call(NextPicture, { id: 1, after: digest });
  panes[0].feed(Buffer.from("\x1b[m"));
  await link.call({ ...NextPicture, name: "roundtrip" }, { id: 1 }).catch(() => undefined);
  panes[0].feed(Buffer.from("!"));
  const changed = await next;
  expect(changed.picture.lines).toEqual([[[0, "one!", 0, 0]]]);

  const superseded = link.call(NextPicture, { id: 1, after: changed.digest });
  const other = await link.call(NextPicture, { id: 2 });
  expect(await superseded).toBeNull();
  const ending = link.call(NextPicture, { id: 2, after: other.digest });
  panes[1].exit = { code: 0 };
  panes[1].exited.emit();
  expect(await ending).toBeNull();
});

test("a pane cannot preview another", async () => {
  await expect(connect([pane()], "agent").call(NextPicture, { id: 1 })).rejects.toMatchObject({ code: "unsupported" });
});
