import { offerToContainers, type PrivateEngine } from "./engine.ts";
import { MockModel, type Script } from "./mock-model.ts";
import type { Sandbox } from "./sandbox.ts";
import { KEY, type TestTerminal } from "./terminal.ts";

export { cacheAgents } from "./pinned-agents.ts";

export const MADE_UP_KEY = "sk-made-up-for-the-mock-model-0123456789";

/** Text that is on an agent's screen once it takes a prompt. */
export const READY = { claude: "bypass permissions on", codex: "YOLO mode", opencode: "ctrl+p commands" } as const;

/** A mock model that containers reach, with its address and the one key that it takes exported in the sandbox. */
export async function mockModelFor(sandbox: Sandbox, script?: Script, engine?: PrivateEngine): Promise<MockModel> {
  const model = new MockModel({ script, key: MADE_UP_KEY });
  const offered = await offerToContainers(model.port, engine);
  sandbox.defer(() => {
    offered[Symbol.dispose]();
    return model[Symbol.asyncDispose]();
  });
  Object.assign(sandbox.env, {
    ANTHROPIC_API_KEY: MADE_UP_KEY,
    ANTHROPIC_BASE_URL: offered.url,
    OPENAI_API_KEY: MADE_UP_KEY,
    OPENAI_BASE_URL: `${offered.url}/v1`,
  });
  return model;
}

/** Types a line and, once it shows, Enter: agents take an Enter that arrives with text for part of a paste. */
export async function submit(terminal: TestTerminal, line: string): Promise<void> {
  terminal.paste(line);
  await terminal.waitFor(line);
  terminal.type(KEY.enter);
}
