import { existsSync, rmSync } from "node:fs";
import { JackinError, usageError } from "../../src/shared/errors.ts";
import { withLock } from "../../src/shared/lock.ts";
import { ensureDebianPackages } from "../tools.ts";
import { Dockerd, must, STATE } from "./dockerd.ts";
import { PATIENT, plantImages, updateImages } from "./seed.ts";

/** The engine that the tests share. */
const SHARED_ENGINE = "test";
/** The engine of `bun start` on a machine without one. It alone has the machine's network. */
export const OPEN_ENGINE = "open";

/** In a sealed engine's namespace, an address that every container reaches. It is in the benchmarking range. */
export const MOCK_ADDRESS = "198.18.0.1";

const KEPT_IMAGES = 40;

/** An engine of this machine's own, with the base and sidecar images. All but the open one have no route out. */
export class PrivateEngine {
  readonly host: string;
  /** The file of its network namespace. */
  readonly namespace: string;
  readonly #dockerd: Dockerd;
  readonly #lock: string;

  constructor(readonly name: string = SHARED_ENGINE) {
    if (!/^[a-z0-9][a-z0-9-]{0,19}$/.test(name) || name === "seed") {
      throw usageError(`"${name}" cannot name an engine.`, "Use up to 20 lower-case letters, digits and hyphens.");
    }
    this.#dockerd = new Dockerd(name);
    this.#lock = `${STATE}/${name}.lock`;
    this.host = this.#dockerd.host;
    this.namespace = `/run/netns/jackin-${name}`;
  }

  isRunning(): Promise<boolean> {
    return this.#dockerd.answers();
  }

  /** Tells whether this call started it. */
  up(): Promise<boolean> {
    return this.#alone(async () => {
      const running = await this.isRunning();
      if (!running) {
        await ensureDebianPackages(["debootstrap", "docker.io", "iproute2", "iptables", "util-linux"]);
        await plantImages(this.#dockerd);
        // A sealed engine's resolver is whatever mock a test has put there.
        if (this.name === OPEN_ENGINE) await this.#dockerd.start([], []);
        else await this.#dockerd.start(await this.#seal(), [`--dns=${MOCK_ADDRESS}`]);
      }
      await updateImages(this.#dockerd);
      if (this.name !== OPEN_ENGINE) await this.#dropOldCapsules();
      return !running;
    });
  }

  /** Ends it and its containers, but keeps them, as a reboot would. `up` brings it back. */
  stop(signal?: "SIGTERM" | "SIGKILL"): Promise<void> {
    return this.#alone(() => this.#dockerd.stop(signal));
  }

  async restart(signal?: "SIGTERM" | "SIGKILL"): Promise<void> {
    await this.stop(signal);
    await this.up();
  }

  /** A sealed engine also loses everything that was made on it; the open one holds the user's work, and keeps it. */
  async down(): Promise<void> {
    if (this.name === OPEN_ENGINE) return await this.stop();
    // Only the engine can end what a killed engine left running.
    if (existsSync(this.namespace) && !(await this.isRunning())) await this.up();
    await this.#alone(async () => {
      await this.#dockerd.stop();
      if (existsSync(this.namespace)) await must(["ip", "netns", "delete", `jackin-${this.name}`]);
      await this.#dockerd.erase();
      rmSync(this.#lock);
    });
  }

  /** Each build of the capsule leaves an image of some 160 MB. */
  async #dropOldCapsules(): Promise<void> {
    const newestFirst = await this.#dockerd.docker(["images", "--format={{.Repository}}:{{.Tag}}", "jackin-derived"]);
    const old = newestFirst.split("\n").slice(KEPT_IMAGES);
    // One that a container still uses is refused, and stays.
    if (old.length > 0) await this.#dockerd.docker(["rmi", ...old]).catch(() => undefined);
  }

  async #seal(): Promise<string[]> {
    const enter = ["nsenter", `--net=${this.namespace}`];
    if (!existsSync(this.namespace)) await must(["ip", "netns", "add", `jackin-${this.name}`]);
    await must([...enter, "ip", "link", "set", "lo", "up"]);
    await must([...enter, "ip", "address", "replace", `${MOCK_ADDRESS}/32`, "dev", "lo"]);
    return enter;
  }

  #alone<T>(work: () => Promise<T>): Promise<T> {
    if (process.platform !== "linux" || process.getuid?.() !== 0) {
      throw new JackinError("needs-root", "A private engine needs root on Debian or a derivative.", {
        fix: "Run it as root, in a virtual machine if this is not Debian.",
      });
    }
    return withLock(this.#lock, work, PATIENT);
  }
}
