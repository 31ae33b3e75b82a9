import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { condaProgram } from "../../scripts/tools.ts";
import { freePort } from "./ports.ts";
import type { Sandbox } from "./sandbox.ts";
import { until } from "./wait.ts";

/** Postgres refuses to run as root, and sshd as an ordinary user lets only that user in. */
const ACCOUNT = "postgres";
const AS_ACCOUNT = ["setpriv", `--reuid=${ACCOUNT}`, `--regid=${ACCOUNT}`, "--clear-groups"];

async function ownFolder(sandbox: Sandbox, name: string): Promise<string> {
  const folder = `${sandbox.root}/${name}`;
  mkdirSync(folder);
  await sandbox.must(["chown", ACCOUNT, folder]);
  return folder;
}

async function start(sandbox: Sandbox, argv: string[], ready: string, stop: NodeJS.Signals): Promise<void> {
  const server = sandbox.spawn(argv);
  sandbox.defer(() => {
    server.kill(stop);
    return server.exited;
  });
  let log = "";
  void (async () => {
    for await (const chunk of server.stderr) log += Buffer.from(chunk).toString();
  })();
  await until(
    () => log.includes(ready),
    () => `${argv.join(" ")}:\n${log}`,
  );
}

/** A real Postgres on loopback, which trusts the user `postgres`. */
export async function startPostgres(sandbox: Sandbox) {
  const bin = `/usr/lib/postgresql/${readdirSync("/usr/lib/postgresql").at(-1)}/bin`;
  const data = await ownFolder(sandbox, "postgres");
  const port = freePort();
  await sandbox.must([...AS_ACCOUNT, `${bin}/initdb`, "--no-sync", "--auth=trust", data]);
  const options = ["-D", data, "-h", "127.0.0.1", "-p", String(port), "-k", "", "-F"];
  await start(sandbox, [...AS_ACCOUNT, `${bin}/postgres`, ...options], "ready to accept", "SIGQUIT");
  const query = (sql: string) =>
    sandbox.must([`${bin}/psql`, "-h", "127.0.0.1", "-p", String(port), "-U", ACCOUNT, "-Atc", sql]);
  return { port, query };
}

/** Gives the operator a new key, in a new agent that the sandbox's commands use, and signs their commits with it. */
export async function startSshAgent(sandbox: Sandbox): Promise<string> {
  const socket = `${sandbox.root}/agent.sock`;
  sandbox.spawn(["ssh-agent", "-D", "-a", socket]);
  sandbox.env.SSH_AUTH_SOCK = socket;
  await until(async () => (await sandbox.run(["ssh-add", "-l"])).code === 1, "the SSH agent");
  await sandbox.sh(`mkdir -p ~/.ssh; cd ~/.ssh
    for name in other id_test; do ssh-keygen -q -t ed25519 -N '' -f $name; ssh-add -q $name; rm $name; done
    git config --global gpg.format ssh
    git config --global user.signingKey '~/.ssh/id_test'
    git config --global commit.gpgSign true`);
  return readFileSync(`${sandbox.home}/.ssh/id_test.pub`, "utf8").trim();
}

/** A real sshd on loopback with one bare repository, which the operator knows by the alias `forge`. */
export async function startForge(sandbox: Sandbox, publicKey: string) {
  // Not Debian's package, which also starts a server on every address of the machine.
  const sshd = await condaProgram("sshd", "openssh");
  const folder = await ownFolder(sandbox, "forge");
  const port = freePort();
  const run = (...argv: string[]) => sandbox.must([...AS_ACCOUNT, ...argv], { cwd: folder, env: { HOME: folder } });
  await run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "host");
  await run("git", "init", "--quiet", "--bare", "--initial-branch=main", "shop.git");
  const settings = {
    ListenAddress: `127.0.0.1:${port}`,
    HostKey: `${folder}/host`,
    AuthorizedKeysFile: sandbox.write("forge/keys", publicKey),
    AuthenticationMethods: "publickey",
    StrictModes: "no",
    PidFile: "none",
  };
  const options = Object.entries(settings).map(([name, value]) => `-o${name}=${value}`);
  await start(sandbox, [...AS_ACCOUNT, sshd, "-D", "-e", "-f", "/dev/null", ...options], "listening", "SIGTERM");

  const hostKey = readFileSync(`${folder}/host.pub`, "utf8");
  sandbox.write("home/.ssh/known_hosts", `[127.0.0.1]:${port} ${hostKey}bastion.test ${hostKey}`);
  sandbox.write("home/.ssh/config", `Host forge\n  HostName 127.0.0.1\n  Port ${port}\n  User ${ACCOUNT}\n`);
  const signers = `gpg.ssh.allowedSignersFile=${sandbox.write("forge/signers", `operator@example.test ${publicKey}\n`)}`;
  return {
    port,
    url: `forge:${folder}/shop.git`,
    /** Each commit's subject, after `G` if the operator's key signed it. */
    log: () => run("git", "-C", "shop.git", "-c", signers, "log", "--format=%G? %s", "main"),
  };
}
