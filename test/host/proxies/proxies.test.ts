import { expect, test } from "bun:test";
import { X509Certificate } from "node:crypto";
import { readAuthorities } from "../../../src/host/proxies/authorities.ts";
import { assertPasswordStaysOut, lendAuthorities } from "../../../src/host/proxies/build.ts";
import { seenFromGateway } from "../../../src/host/proxies/gateway.ts";
import { containerProxyVariables } from "../../../src/host/proxies/instance.ts";
import { readProxies, readUpstream } from "../../../src/host/proxies/upstream.ts";
import { redact } from "../../../src/shared/trace.ts";
import { issueCertificate } from "../../support/certificates.ts";
import { Sandbox } from "../../support/sandbox.ts";

const GATEWAY = "http://gateway:3128";

test.each([
  [" proxy.test:8080 ", "http://proxy.test:8080"],
  ["HTTP://Proxy.test/", "http://proxy.test:80"],
  ["https://[fd00::1]", "https://[fd00::1]:443"],
  ["http://me:50%@off@proxy.test:1", "http://me:50%25%40off@proxy.test:1"],
])("the proxy %p is read as %p", (typed, url) => {
  expect(readProxies({ HTTPS_PROXY: typed }).httpsProxy).toBe(url);
});

test.each(["socks5://proxy.test:1080", "http://me:12/34@proxy.test", "http://"])("%p is refused", (typed) => {
  expect(() => readProxies({ https_proxy: typed })).toThrow("HTTPS_PROXY is not the URL");
});

test("the configuration outranks the environment in either letter case, and a password is a secret", () => {
  const host = { https_proxy: "me:made%2Fup-word@host.test:1", http_proxy: "host.test:1" };
  expect(readProxies(host, { HTTPS_PROXY: "own.test:2", HTTP_PROXY: "" })).toEqual({
    httpsProxy: "http://own.test:2",
    httpProxy: undefined,
    noProxy: [],
  });
  readProxies(host);
  expect(redact("made%2Fup-word made/up-word")).toBe("[secret] [secret]");
});

test.each([
  [{ NO_PROXY: "near.test" }, undefined],
  [{ HTTPS_PROXY: "me:password@proxy.test:1" }, GATEWAY],
  [{ HTTPS_PROXY: "localhost:1" }, GATEWAY],
  [{ HTTPS_PROXY: "proxy.test:1", NO_PROXY: "*" }, undefined],
])("with %j, panes use %p", (env, proxy) => {
  const { HTTPS_PROXY, https_proxy, HTTP_PROXY } = containerProxyVariables(readProxies(env), GATEWAY);
  expect([HTTPS_PROXY, https_proxy, HTTP_PROXY]).toEqual([proxy, proxy, undefined]);
});

test("the gateway reaches a proxy on the loopback by the engine's own way, and never asks it for localhost", () => {
  const proxies = readProxies({ HTTPS_PROXY: "me:word@127.0.0.1:3128", HTTP_PROXY: "far.test:80" });
  expect(seenFromGateway(proxies, true)).toMatchObject({
    httpsProxy: "http://me:word@host.docker.internal:3128",
    httpProxy: "http://far.test:80",
    noProxy: expect.arrayContaining(["localhost", "127.0.0.0/8"]),
  });
  expect(seenFromGateway(proxies, false)).toMatchObject({
    httpsProxy: "http://me:word@localhost:3129",
    relays: [{ port: 3129, hostPort: 3128 }],
  });
});

test("authorities come from variables and the system's store, however they were saved, and never from a role", async () => {
  await using sandbox = new Sandbox();
  const [one, two] = await Promise.all([1, 2].map(() => issueCertificate(sandbox, ["a.test"])));
  const windows = sandbox.write("windows.pem", `\uFEFF# Ours\r\n${one.authority.replaceAll("\n", "\r\n")}`);
  sandbox.write("anchors/company/root.crt", new X509Certificate(two.authority).raw);
  sandbox.write("anchors/withdrawn.crt.old", one.tls.cert);
  const warnings: string[] = [];
  const sources = {
    platform: "linux",
    anchors: [{ folder: `${sandbox.root}/anchors`, suffix: ".crt" }],
    warn: (text) => warnings.push(text),
  };
  const env = { SSL_CERT_FILE: windows, NODE_EXTRA_CA_CERTS: one.authorityPath, PIP_CERT: "/no/such.pem" };
  expect(readAuthorities(env, sources)).toBe(one.authority + two.authority);
  expect(warnings).toEqual([expect.stringContaining("PIP_CERT names a file that cannot be read")]);
  expect(readUpstream(sandbox.env, env).authorities ?? "").not.toContain(one.authority);

  let asked = 0;
  const keychain = () => (++asked > 1 ? [] : [two.authority]);
  const onMac = () => readAuthorities(sandbox.env, { platform: "darwin", keychain });
  expect([onMac(), onMac()]).toEqual([two.authority, two.authority]);
});

test("every RUN gets the authorities, and text that only looks like one does not", () => {
  const written =
    "FROM a \\\n AS b\nrun\\\n one \\\n# note\n run two\nRUN <<'END' cat\nRUN three\nEND\n  RUN [\"four\"]\n";
  const { dockerfile } = lendAuthorities(written, "/bundle.pem", "secret");
  expect(dockerfile.replace(/--mount=[\w=,/.-]+/g, "MOUNT").replace(/ARG SSL_CERT_FILE=.*/, "ARGS")).toBe(
    "FROM a \\\n AS b\nARGS\nrun MOUNT\\\n one \\\n# note\n run two\nRUN MOUNT <<'END' cat\nRUN three\nEND\n  RUN MOUNT [\"four\"]\n",
  );
});

test("a Dockerfile that would store the proxy's password is refused", () => {
  const check = (line, proxy) => () => assertPasswordStaysOut(`FROM a\n${line}\n`, readProxies({ HTTPS_PROXY: proxy }));
  expect(check("arg OTHER https_proxy=x", "me:word@proxy.test")).toThrow("ARG https_proxy");
  expect(check("ARG HTTPS_PROXY", "proxy.test")).not.toThrow();
  expect(check("ARG HTTPS_PROXY_NOTE", "me:word@proxy.test")).not.toThrow();
});
