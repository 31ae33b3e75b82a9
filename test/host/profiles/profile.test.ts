import { expect, test } from "bun:test";
import { resolveProfile } from "../../../src/host/profiles/profile.ts";

const GIB = 2 ** 30;
const ENFORCES = { memory: true, swap: true, cpus: true, pids: true };
const ENGINE = { cpus: 8, memoryBytes: 32 * GIB, enforces: ENFORCES, operator: { uid: 501, gid: 20 } };
const LISTS = { allowed_hosts: [], capabilities_add: [] };

function resolve(profile, grants = {}, requests = {}, engine = {}) {
  const choice = { profile, grants: { ...LISTS, ...grants }, requests: { ...LISTS, ...requests } };
  return resolveProfile(choice, { ...ENGINE, ...engine });
}

test("standard has limits, no sudo, no sidecar and nothing to say", () => {
  expect(resolve("standard")).toMatchObject({
    dind: "none",
    security: { escalation: false, readonlyRoot: false },
    limits: { memoryBytes: 16 * GIB, memoryReservationBytes: 12 * GIB, cpus: 4, pids: 2048, openFiles: 8192 },
    warnings: [],
  });
});

test("defaults shrink to the engine", () => {
  const { limits, warnings } = resolve("standard", {}, {}, { cpus: 2, memoryBytes: 2 * GIB });
  expect(limits).toMatchObject({ cpus: 2, memoryBytes: 2 * GIB, memoryReservationBytes: 1.5 * GIB });
  expect(warnings).toEqual([]);
});

test("grants raise and lower", () => {
  expect(resolve("compat", { dind: "none", sudo: false, memory: GIB })).toMatchObject({
    dind: "none",
    sudo: false,
    limits: { memoryBytes: GIB },
  });
  expect(resolve("locked", { network: "open", sudo: true, system_writes: true, pids: 9000 })).toMatchObject({
    security: { escalation: true, readonlyRoot: false },
    limits: { pids: 9000 },
  });
});

test("a role's requests raise nothing, and the operator hears of them", () => {
  const resolved = resolve("standard", {}, { dind: "privileged", capabilities_add: ["SYS_ADMIN"] });
  expect(resolved).toMatchObject({ dind: "none", security: { addedCapabilities: [] } });
  expect(resolved.warnings.join()).toMatch(/--docker.*SYS_ADMIN/);
  expect(resolve("standard", { dind: "rootless" }, { dind: "privileged" }).dind).toBe("rootless");
  expect(resolve("compat", {}, { dind: "none" }).dind).toBe("none");
  expect(() => resolve("standard", {}, { min_profile: "compat" })).toThrow("needs the compat profile");
});

test("a privileged sidecar comes with its meaning", () => {
  expect(resolve("compat").warnings.join()).toContain("root on the engine's machine");
});

test("a limit that cannot be enforced is an error unless it is only standard's default", () => {
  const engine = { enforces: { ...ENFORCES, pids: false } };
  const { limits, warnings } = resolve("standard", {}, {}, engine);
  expect([limits.pids, warnings.length]).toEqual([undefined, 1]);
  expect(() => resolve("standard", { pids: 99 }, {}, engine)).toThrow("cannot limit pids");
  expect(() => resolve("hardened", { network: "open" }, {}, engine)).toThrow("cannot limit pids");
});

test.each([
  ["compat", { network: "allowlist" }, "privileged Docker sidecar could leave"],
  ["hardened", { capabilities_add: ["NET_RAW"] }, "With NET_RAW"],
  ["compat", { user: "root" }, "exclude each other"],
  ["standard", { memory: 512 }, "only 512 bytes"],
  ["standard", { memory: GIB, memory_reservation: 2 * GIB }, "above the memory limit"],
])("%s with %j is refused", (profile, grants, message) => {
  expect(() => resolve(profile, grants)).toThrow(message);
});
