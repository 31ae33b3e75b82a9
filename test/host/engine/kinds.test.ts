import { expect, test } from "bun:test";
import * as v from "valibot";
import { parseStep } from "../../../src/host/engine/cli.ts";
import { assertCanSeal } from "../../../src/host/engine/failures.ts";
import { engineInfo, Info } from "../../../src/host/engine/replies.ts";
import { containerRequest } from "../../../src/host/engine/requests.ts";

const LINUX = { platform: "linux", kernel: "6.1", uid: 1000, gid: 100 };
const PODMAN = { BuildahVersion: "1.43.1" };
const ROOTLESS = { SecurityOptions: ["name=rootless"] };
const DESKTOP = { OperatingSystem: "Docker Desktop", KernelVersion: "6.10-linuxkit" };

function info(fields: object, host = LINUX) {
  const usual = {
    ServerVersion: "5",
    OperatingSystem: "Debian",
    OSType: "linux",
    Architecture: "amd64",
    KernelVersion: "6.1",
    NCPU: 2,
    MemTotal: 1,
    MemoryLimit: true,
  };
  return engineInfo(v.parse(Info, { ...usual, ...fields }), "1.41", host);
}

test.each([
  ["Docker", {}, LINUX, 1000, false],
  ["rootless Podman", { ...PODMAN, ...ROOTLESS }, LINUX, 0, false],
  ["Docker Desktop on Linux", DESKTOP, LINUX, 0, true],
  ["Docker Desktop under WSL", { ...DESKTOP, KernelVersion: "6.1" }, LINUX, 1000, true],
  ["Docker Desktop on macOS", DESKTOP, { ...LINUX, platform: "darwin" }, 1000, true],
  ["Colima on Linux", { KernelVersion: "6.8" }, LINUX, 1000, true],
])("%s: who owns the operator's files, and whether sockets cross", (_name, fields, host, uid, virtual) => {
  expect(info(fields, host)).toMatchObject({ operator: { uid }, virtual });
});

test("what an engine cannot hold is refused or not relied on", () => {
  expect(() => info({ SecurityOptions: ["name=userns"] })).toThrow("remaps users");
  expect(() => assertCanSeal(info(PODMAN))).toThrow("closed network");
  expect(() => assertCanSeal(info({ ...PODMAN, ...ROOTLESS }))).not.toThrow();
  const limitsMemory = (CgroupVersion) => info({ ...PODMAN, ...ROOTLESS, CgroupVersion }).enforces.memory;
  expect([limitsMemory("1"), limitsMemory("2")]).toEqual([false, true]);
});

test("under SELinux a container with host folders goes unlabelled, and nothing is relabelled", () => {
  const bind = { kind: "bind", source: "/home/me/project", target: "/project" };
  const request = (mounts, fields) =>
    containerRequest({ name: "a", image: "b", command: ["c"], mounts }, info(fields), {}).HostConfig;
  const selinux = { SecurityOptions: ["name=selinux"] };
  expect(request([bind], selinux).SecurityOpt).toContain("label=disable");
  expect(request([bind], selinux).Mounts).toEqual([
    { Type: "bind", Source: bind.source, Target: bind.target, ReadOnly: false },
  ]);
  expect(request([], selinux).SecurityOpt).not.toContain("label=disable");
  expect(request([bind], {}).SecurityOpt).not.toContain("label=disable");
});

test("Podman's steps give progress", () => {
  expect(parseStep("[2/2] STEP 3/4: RUN make")).toEqual({ detail: "RUN make", fraction: 0.5 });
});
