import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { judgeAddress, judgeTarget, policyOf } from "../../src/gateway/policy.ts";
import { forwardedHead, parseRequest } from "../../src/gateway/request.ts";
import { routeOf } from "../../src/gateway/routes.ts";
import { Refusal } from "../../src/shared/gateway/refusal.ts";
import { formatTarget, PRESETS, parseEntry, parseTarget } from "../../src/shared/gateway/rules.ts";

const policy = (allow, deny = [], network = "allowlist") =>
  policyOf({ network, allow, hostAddresses: ["203.0.113.9"], upstream: {} }, { allow: [], deny });

test.each([
  ["example.com", "EXAMPLE.com.:443", true],
  ["example.com", "a.example.com:443", false],
  [" *.Example.com ", "a.b.example.com:22", true],
  ["*.example.com", "example.com:443", true],
  ["*.example.com", "badexample.com:443", false],
  ["example.com:443", "example.com:22", false],
  ["https://bücher.example/", "xn--bcher-kva.example:443", true],
  ["10.1.0.0/16:5432", "10.1.2.3:5432", true],
  ["10.1.0.0/16", "0x0a.1.2.3:80", true],
  ["10.1.0.0/16", "10.2.0.1:80", false],
  ["0.0.0.0/0", "example.com:443", false],
  ["2001:db8::/32", "[2001:DB8:0::1]:443", true],
  ["[2001:db8::1]:443", "[2001:db8::1]:80", false],
  ["preset:cargo", "static.crates.io:443", true],
])("the rule %s and %s: %p", (entry, target, allowed) => {
  expect(judgeTarget(policy([entry]), parseTarget(target), false)).toBe(allowed ? "allowed" : "unlisted");
});

test.each([
  "",
  "*",
  "a b",
  "a.com:0",
  "a.com:70000",
  "a.com/8",
  "10.1/16",
  "10.0.0.0/33",
  "*.10.0.0.1",
  "a*.com",
  "u@a.com",
  "preset:constructor",
])("%p is no rule", (entry) => expect(parseEntry(entry)).toBeUndefined());

test("every preset is made of rules", () => {
  for (const [name, entries] of Object.entries(PRESETS))
    expect(parseEntry(`preset:${name}`)).toHaveLength(entries.length);
});

test("a denial beats an allowance and a credential, and `none` beats everything", () => {
  const target = parseTarget("a.example.com:443");
  expect(judgeTarget(policy(["*.example.com"], ["a.example.com"]), target, true)).toBe("denied");
  expect(judgeTarget(policy(["*.example.com"], [], "none"), target, true)).toBe("offline");
});

test("a name leads to the host or a private address only with an address rule", () => {
  const closed = [
    "127.0.0.1",
    "10.234.0.2",
    "172.17.0.1",
    "192.168.65.254",
    "169.254.1.1",
    "0.0.0.0",
    "203.0.113.9",
    "::1",
    "fe80::1",
    "fd00::1",
    "::ffff:7f00:1",
    "2002:7f00:1::",
  ];
  const judge = (rules, host) => judgeAddress(policy(rules), { host, port: 443 });
  expect(closed.filter((host) => judge([], host) !== "private")).toEqual([]);
  expect(["203.0.113.10", "2001:db8::1"].map((host) => judge([], host))).toEqual(["allowed", "allowed"]);
  expect(judge(["10.234.0.0/24"], "10.234.0.2")).toBe("allowed");
});

test("with a proxy on the host's loopback, not even an open network reaches a loopback address", () => {
  const upstream = { relays: [{ port: 3129, hostPort: 8080 }] };
  const open = policyOf({ network: "open", allow: [], hostAddresses: [], upstream }, { allow: [], deny: [] });
  const hosts = ["127.0.0.1", "0.0.0.0", "::1", "::", "::ffff:7f00:1", "10.0.0.1"];
  expect(hosts.filter((host) => judgeAddress(open, { host, port: 3129 }) === "allowed")).toEqual(["10.0.0.1"]);
});

test("TRACE goes to no server, since a proxy on the way could echo its password", () => {
  expect(() => routeOf(parseRequest("TRACE http://a.test/ HTTP/1.1"), "port", [])).toThrow("would echo");
});

const pieces = (...parts) =>
  fc
    .array(fc.oneof(fc.constantFrom(...parts), fc.string({ unit: "binary", maxLength: 2 })), { maxLength: 9 })
    .map((all) => all.join(""));

test("any text is a target with one spelling, or none", () => {
  fc.assert(
    fc.property(pieces("a", ".", ":", "80", "[", "]", "::1", "0x7f", "@", "/", "%2e", "*."), (text) => {
      parseEntry(text);
      const target = parseTarget(text, 80);
      if (target) expect(parseTarget(formatTarget(target))).toEqual(target);
    }),
    { seed: 3, numRuns: 3000 },
  );
});

test("any head is refused, or offers a secret only to its own server in a well-formed head", () => {
  const secret = { placeholder: "p".repeat(24), origins: ["https://api.test"], source: { value: "s" } };
  const uri = pieces("/", "api.test", "http://", "https://", "evil.test", "@", ":", "443", "?", "#", "\\", ".");
  const header = pieces("Host: ", "api.test", "evil.test", "\r\n", "\n", ":", " ", "X");
  let guarded = 0;
  fc.assert(
    fc.property(uri, header, fc.constantFrom("port", "socket"), (path, headers, via) => {
      try {
        const request = parseRequest(`GET ${path} HTTP/1.1\r\nHost: ${headers}`);
        const route = routeOf(request, via, [secret]);
        const head = forwardedHead(request, route.server, route.path, []).toString("latin1");
        expect(head).toMatch(/^GET \/[^ \r\n]* HTTP\/1\.1\r\n([^\r\n]+\r\n)+\r\n$/);
        expect(head.match(/\r\nhost:/gi)).toHaveLength(1);
        if (route.secrets.length === 0) return;
        guarded++;
        expect(route.server).toEqual({ host: "api.test", port: 443, secure: true });
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
    }),
    { seed: 4, numRuns: 5000 },
  );
  expect(guarded).toBeGreaterThan(0);
});
