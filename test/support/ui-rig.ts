import { Tabs } from "../../src/capsule/layout/tabs.ts";
import { Screen } from "../../src/capsule/panes/screen.ts";
import { Ui } from "../../src/capsule/ui/ui.ts";
import { InputDecoder } from "../../src/shared/input/decode.ts";
import { chord } from "../../src/shared/input/keys.ts";
import { Signal } from "../../src/shared/signal.ts";
import { ManualClock } from "./manual-clock.ts";
import { OuterScreen } from "./outer-screen.ts";

/** A pane with the real terminal model, and the test in the place of its program. */
class MemoryPane extends Screen {
  /** What the program has been sent. */
  input = "";
  exit = undefined;
  focused = false;
  cleared = 0;
  paints = 0;
  readonly exited = new Signal();

  print(text: string) {
    this.feed(Buffer.from(text));
  }

  write(input: Uint8Array | string) {
    this.input += Buffer.from(input).toString();
    return true;
  }

  override paint(grid, view) {
    this.paints++;
    super.paint(grid, view);
  }

  resize(cols: number, rows: number) {
    if (cols !== this.cols || rows !== this.rows) this.setSize(cols, rows);
  }

  setFocused(focused: boolean) {
    this.focused = focused;
  }

  clear() {
    this.cleared++;
  }

  kill() {
    this.end(129, true);
  }

  end(code = 0, killed = false) {
    this.exit = { code, killed, signal: undefined };
    this.exited.emit(this.exit);
  }
}

class MemorySessions {
  readonly spawned = new Signal();
  readonly exited = new Signal();
  /** Every pane that was started, by id less one. */
  readonly all: MemoryPane[] = [];
  failure: Error | undefined;

  constructor(readonly clock: ManualClock) {}

  spawn({ kind, agent, cols, rows, codename }) {
    if (this.failure) throw this.failure;
    const label = agent ? agent[0].toUpperCase() + agent.slice(1) : "Shell";
    const pane = new MemoryPane({ cols, rows, clock: this.clock, palette: () => ({}) });
    Object.assign(pane, { id: this.all.push(pane), kind, agent, label, codename });
    pane.exited.on(() => this.exited.emit(pane));
    this.spawned.emit(pane);
    return pane;
  }

  get(id: number) {
    const pane = this.all[id - 1];
    return pane?.exit ? undefined : pane;
  }
}

const CAPABILITIES = { trueColour: true, sync: true, hyperlinks: true, underlineStyle: true, pointerShapes: true };
const INSTANCE = { id: "k7p9m2xq", container: "jk-k7p9m2xq-app-agentsmith", role: "agent-smith", workdir: "/work/app" };
const AGENTS = [
  { name: "claude", label: "Claude", cached: true },
  { name: "codex", label: "Codex", cached: true },
  { name: "amp", label: "Amp", cached: false },
];

type Point = { x: number; y: number };

/** The UI between panes in memory and a model of the operator's terminal. Each step resolves once it is drawn. */
export class UiRig {
  readonly clock = new ManualClock();
  readonly sessions = new MemorySessions(this.clock);
  readonly ui = new Ui({
    sessions: this.sessions,
    clock: this.clock,
    instance: INSTANCE,
    agents: () => AGENTS,
    tabs: new Tabs({ list: [], active: 0, codenames: { offset: 0, issued: 0 } }),
  });
  readonly events: { name: string; body: Record<string, string> }[] = [];
  frames: string[] = [];
  screen: OuterScreen;
  readonly link = {
    behind: false,
    drained: new Signal(),
    sendTerminal: (frame: Uint8Array) => this.frames.push(this.screen.show(frame)),
    emit: ({ name }, body) => this.events.push({ name: name.replace("attach.", ""), body }),
  };

  /** Attached, with one shell tab and Ctrl+B as the prefix. */
  static async start(options = {}): Promise<UiRig> {
    const rig = new UiRig();
    rig.ui.openTab({ kind: "shell" }, { focus: true });
    await rig.attach(options);
    return rig;
  }

  get pane(): MemoryPane {
    return this.ui.focused;
  }

  get text(): string {
    return this.screen.lines().join("\n");
  }

  /** The bodies of the events with that name, such as `copy`. */
  emitted(name: string) {
    return this.events.filter((event) => event.name === name).map(({ body }) => body);
  }

  attach({ cols = 80, rows = 24, prefix = "C-b", capabilities = {}, screen = new OuterScreen(cols, rows) } = {}) {
    this.ui.detach();
    this.screen = screen;
    this.frames = [];
    const keys = { palette: chord("C-\\"), prefix: prefix ? chord(prefix) : null };
    const size = { cols, rows };
    this.ui.attach({ link: this.link, size, keys, focused: true, capabilities: { ...CAPABILITIES, ...capabilities } });
    return this.settle();
  }

  /** Lets a frame's time pass. */
  async settle(ms = 16): Promise<void> {
    await Promise.resolve();
    this.clock.advance(ms);
    await Promise.resolve();
  }

  print(text: string, pane = this.pane): Promise<void> {
    pane.print(text);
    return this.settle();
  }

  /** Each part arrives in a read of its own. */
  async type(...reads: string[]): Promise<void> {
    for (const read of reads) {
      const decoder = new InputDecoder();
      for (const event of [...decoder.push(Buffer.from(read)), ...decoder.flush()]) this.ui.input(event);
      await this.settle();
    }
  }

  /** Runs a palette action by its title. */
  choose(title: string): Promise<void> {
    return this.type("\x1c", title, "\r");
  }

  resize(cols: number, rows: number): Promise<void> {
    this.screen.model.resize(cols, rows);
    this.ui.resize({ cols, rows });
    return this.settle();
  }

  find(text: string, offset = 0): Point {
    const lines = this.screen.lines();
    const y = lines.findIndex((line) => line.includes(text));
    if (y < 0) throw new Error(`No "${text}" on this screen:\n${this.text}`);
    return { x: Bun.stringWidth(lines[y].slice(0, lines[y].indexOf(text))) + offset, y };
  }

  /** `code` is SGR's: 0 is the left button, 32 a drag, 35 a hover, 64 and 65 the wheel; add 8 for Alt, 16 for Ctrl. */
  mouse(code: number, { x, y }: Point, final = "M"): Promise<void> {
    return this.type(`\x1b[<${code};${x + 1};${y + 1}${final}`);
  }

  async click(point: Point, { times = 1, code = 0 } = {}): Promise<void> {
    this.clock.advance(501);
    for (let time = 0; time < times; time++) {
      await this.mouse(code, point);
      await this.mouse(code, point, "m");
    }
  }

  async drag(from: Point, to: Point): Promise<void> {
    this.clock.advance(501);
    await this.mouse(0, from);
    await this.mouse(32, to);
    await this.mouse(0, to, "m");
  }
}

export const numbered = (count: number, from = 0): string =>
  Array.from({ length: count }, (_, index) => `line ${from + index}\r\n`).join("");
