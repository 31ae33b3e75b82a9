import { expect, test } from "bun:test";
import { showGitContext } from "../../../src/capsule/git/context-ui.ts";
import { summarise } from "../../../src/capsule/git/github.ts";
import { PullRequestWatch } from "../../../src/capsule/git/pull-requests.ts";
import { JackinError } from "../../../src/shared/errors.ts";
import { UiRig } from "../../support/ui-rig.ts";

const URL = "https://github.com/acme/shop/pull/12";
const PR = { number: 12, title: "Fix login", url: URL, isDraft: false };
const on = (branch, commit = "a") => ({ branch, commit, isDefault: branch === "main" });

async function setUp() {
  const rig = await UiRig.start({ cols: 100 });
  const lookups = [];
  const opened = [];
  const github = {
    findPullRequest: (branch) => new Promise((resolve, reject) => lookups.push({ branch, resolve, reject })),
    readChecks: async (url) => summarise([{ name: "unit", bucket: "fail", link: "https://ci.example/1" }], url),
  };
  const watch = new PullRequestWatch(github, rig.clock);
  showGitContext(rig.ui, watch, (url) => opened.push(url));
  const settle = async () => {
    await new Promise(setImmediate);
    await rig.settle();
  };
  return {
    rig,
    lookups,
    opened,
    bar: () => rig.screen.lines().at(-1).replace("k7p9m2xq", "").trim(),
    title: () => rig.emitted("title").at(-1).text,
    move: (head, wanted = true) => settle(watch.update(head, wanted)),
    answer: (value) => settle(lookups.at(-1)[value instanceof Error ? "reject" : "resolve"](value)),
  };
}

test("INV-D16: a pending lookup shows in the bar, and its answer reaches bar and outer title", async () => {
  const { move, answer, bar, title } = await setUp();
  await move(on("fix"));
  expect([bar(), title()]).toEqual(["Resolving PR · fix", "app · fix"]);
  await answer(PR);
  expect([bar(), title()]).toEqual(["PR #12 · Fix login  CI ✗", "app · PR #12 · Fix login"]);
  await move(on("main"));
  expect([bar(), title()]).toEqual(["", "app"]);
});

test("an answer lasts 60 s for its branch and commit, or ten minutes unwatched, and the default branch is not asked about", async () => {
  const { rig, move, answer, lookups, bar } = await setUp();
  await move(on("main"));
  expect(lookups).toHaveLength(0);
  await move(on("fix"));
  await answer(undefined);
  rig.clock.advance(59_000);
  await move(on("fix"));
  expect([bar(), lookups.length]).toEqual(["Branch · fix", 1]);
  await move(on("fix", "b"));
  await answer(undefined);
  rig.clock.advance(60_000);
  await move(on("fix", "b"));
  expect(lookups).toHaveLength(3);
  await answer(undefined);
  rig.clock.advance(599_000);
  await move(on("fix", "c"), false);
  expect(lookups).toHaveLength(3);
  rig.clock.advance(1000);
  await move(on("fix", "c"), false);
  expect(lookups).toHaveLength(4);
});

test("a late answer for an old branch is dropped, and lookups never overlap", async () => {
  const { move, answer, lookups, bar } = await setUp();
  await move(on("old"));
  await move(on("new"));
  expect(lookups).toHaveLength(1);
  await answer(PR);
  expect([bar(), lookups.at(-1).branch]).toEqual(["Resolving PR · new", "new"]);
});

test("the dialog bypasses a cached miss, then copies and opens", async () => {
  const { rig, move, answer, opened } = await setUp();
  await move(on("fix"));
  await answer(undefined);
  await rig.click(rig.find("Branch · fix"));
  expect(rig.text).toContain("Resolving…");
  await answer(PR);
  expect(rig.text).toContain("failing (1 fail, 0 pass, 0 pending)");
  await rig.type("\r", "o", "c");
  await rig.click(rig.find("Open CI"));
  expect(rig.emitted("copy")).toEqual([{ text: URL }]);
  expect(opened).toEqual([URL, "https://ci.example/1", "https://ci.example/1"]);
});

test("a rate limit keeps the last pull request, is explained, and pauses lookups for 5 minutes", async () => {
  const { rig, move, answer, lookups, bar } = await setUp();
  const limited = new JackinError("gh-rate-limited", "The limit is used up.");
  await move(on("fix"));
  await answer(PR);
  await move(on("fix", "b"));
  await answer(limited);
  rig.clock.advance(290_000);
  await move(on("fix", "c"));
  expect([bar(), lookups.length]).toEqual(["PR #12 · Fix login  CI ✗", 2]);
  await rig.choose("GitHub context");
  await answer(limited);
  expect(rig.text).toContain("The limit is used up.");
});

test.each([
  ["", "(none)", `${URL}/checks`],
  ["pass skipping", "passing (1/2)", "https://ci/pass"],
  ["pass pending", "pending (1 pending, 1 pass)", "https://ci/pending"],
  ["pending cancel", "cancelled (1 cancel, 0 pass, 1 pending)", "https://ci/cancel"],
  ["pass cancel fail", "failing (1 fail, 1 pass, 0 pending)", "https://ci/fail"],
])("checks [%s] read as %s", (buckets, summary, url) => {
  const checks = buckets
    .split(" ")
    .filter(Boolean)
    .map((bucket) => ({ name: bucket, bucket, link: `https://ci/${bucket}` }));
  expect(summarise(checks, URL)).toMatchObject({ summary, url });
});

test("a check's link that is not a web page is passed over", () => {
  expect(summarise([{ name: "x", bucket: "fail", link: "file:///etc/passwd" }], URL).url).toBe(`${URL}/checks`);
});
