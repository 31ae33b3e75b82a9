import { afterEach, beforeEach, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { loginPath, ProjectLogin } from "../../../src/capsule/setup/logins.ts";
import { tryLock } from "../../../src/shared/lock.ts";
import { Sandbox } from "../../support/sandbox.ts";

let sandbox: Sandbox;
let history: string;
beforeEach(() => {
  sandbox = new Sandbox();
  history = `${sandbox.root}/history`;
  mkdirSync(history);
});
afterEach(() => sandbox.dispose());

/** A running instance. */
function start(id, agent = "opencode") {
  const at = (name) => `${sandbox.root}/${id}/${name}`;
  const file = at(`home/${loginPath(agent)}`);
  const running = tryLock(`${history}/logins/${id}.lock`);
  sandbox.defer(running.release);
  const login = new ProjectLogin(agent, { home: at("home"), state: at("state"), config: at("config"), history }, id);
  return {
    login,
    file,
    stop: running.release,
    lend: (lent) =>
      sandbox.write(
        at(`state/setup/${agent}-lent.json`),
        JSON.stringify({ version: 1, files: { [loginPath(agent)]: lent } }),
      ),
    write(content) {
      sandbox.write(file, typeof content === "string" ? content : JSON.stringify(content));
      login.save();
    },
    async take(lent = {}) {
      await login.take(lent);
      return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
    },
  };
}

const chain = (refresh) => ({ openai: { type: "oauth", access: `access-${refresh}`, refresh, expires: 5 } });

test("the latest refresh passes on once its holder has stopped, to one instance", async () => {
  const [a, b, c] = ["a", "b", "c"].map((id) => start(id));
  for (const content of [chain("1"), chain("2"), '{"half']) a.write(content);
  expect([b.login.isSpare(), await b.take()]).toEqual([false, undefined]);
  a.stop();
  expect(b.login.isSpare()).toBe(true);
  expect(await Promise.all([b.take(), c.take()])).toEqual([chain("2"), undefined]);
  const recovered = start("a");
  recovered.login.save();
  expect(await recovered.take()).toBeUndefined();
});

test("two sign-ins serve two instances, and signing out inside removes one", async () => {
  const [a, b, c, d] = ["a", "b", "c", "d"].map((id) => start(id));
  a.write(chain("a"));
  b.write(chain("b"));
  a.stop();
  b.stop();
  expect([await c.take(), await d.take()].map(({ openai }) => openai.refresh).sort()).toEqual(["a", "b"]);
  rmSync(c.file);
  c.login.save();
  expect(readdirSync(`${history}/logins/opencode`)).toEqual(["d.json"]);
});

test("what the host lends is neither kept nor replaced", async () => {
  const [a, b] = ["a", "b"].map((id) => start(id));
  const lent = { anthropic: { type: "api", key: "lent-key" } };
  a.lend(lent);
  a.write({ anthropic: { ...lent.anthropic, added: true } });
  expect(a.login.isHeld()).toBe(false);
  a.write({ ...lent, ...chain("own") });
  a.stop();
  expect(await b.take(chain("lent"))).toBeUndefined();
  expect(await b.take()).toEqual(chain("own"));
});

test("an agent whose login is never lent keeps its whole file", async () => {
  const [a, b] = ["a", "b"].map((id) => start(id, "kimi"));
  a.write({ refresh_token: "1" });
  a.stop();
  expect(await b.take()).toEqual({ refresh_token: "1" });
});
