import { expect, test } from "bun:test";
import { readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { bash, command, on, world } from "../../support/world.ts";

let sessions = 0;
const newSession = (w, options) => w.run(bash("true", { session_id: `s${sessions++}` }), options);
const logsOf = (w) =>
  readdirSync(w.state)
    .filter((name) => name.startsWith("audit"))
    .sort();
const record = (hook) => `${JSON.stringify({ v: 1, type: "hook.run", time: "2026-01-01T00:00:00Z", hook })}\n`;
const logged = async (w) => (await w.cli(["log", "--json"])).stdout;

function age(path, days) {
  const then = new Date(Date.now() - days * 86_400_000);
  utimesSync(path, then, then);
}

/** Rotated logs of these ages in days, each with one record. */
function withLogs(w, ages) {
  for (const [index, days] of ages.entries())
    age(w.write(join(w.state, `audit-00000${index + 1}.jsonl`), record(`hook ${index + 1}`)), days);
}

test("old logs are compressed and kept, and log shows the same", async () => {
  const w = world();
  withLogs(w, [4000, 100, 1]);
  const before = await logged(w);
  await newSession(w);
  expect(logsOf(w)).toEqual(["audit-000001.jsonl.gz", "audit-000002.jsonl.gz", "audit-000003.jsonl"]);
  expect([await logged(w), before.split("\n").length]).toEqual([before, 4]);
  expect((await w.exec(["zcat", join(w.state, "audit-000001.jsonl.gz")])).stdout).toBe(record("hook 1"));
});

test("a retention deletes only older files, by the age that they had before compression", async () => {
  const w = world();
  withLogs(w, [91, 89, 1]);
  await newSession(w);
  w.userHooks({}, { keepLogDays: 90 });
  await newSession(w);
  expect(logsOf(w)).toEqual(["audit-000002.jsonl.gz", "audit-000003.jsonl"]);
});

test("a repository cannot set a retention", async () => {
  const w = world();
  withLogs(w, [91]);
  w.write(".hookcage/hooks.json", { keepLogDays: 1, hooks: {} });
  await w.trust();
  await newSession(w);
  expect(logsOf(w)).toContain("audit-000001.jsonl");
});

test.each([
  ["the same records, as after a crash", "hook 1", ["hook 1", "hook 2"], false],
  ["other records, which the user packed", "mine", ["mine", "hook 1", "hook 2"], true],
])("beside a compressed file with %s, each record is shown once", async (_, packed, hooks, staysPlain) => {
  const w = world();
  withLogs(w, [2, 1]);
  w.write(join(w.state, "audit-000001.jsonl.gz"), Bun.gzipSync(record(packed)));
  expect(await logged(w)).toBe(hooks.map(record).join(""));
  await newSession(w);
  expect([await logged(w), logsOf(w).includes("audit-000001.jsonl")]).toEqual([hooks.map(record).join(""), staysPlain]);
});

test("a damaged compressed file is counted, and the rest is shown", async () => {
  const w = world();
  w.write(join(w.state, "audit-000001.jsonl.gz"), "not gzip");
  w.write(join(w.state, "audit.jsonl"), record("last"));
  expect(await w.cli(["log", "--json"])).toEqual({
    exitCode: 0,
    stdout: record("last"),
    stderr: expect.stringContaining("1 damaged"),
  });
});

test("rotation goes on from the highest number, compressed or not", async () => {
  const w = world();
  w.userHooks(on("PreToolUse", command("true")));
  w.write(join(w.state, "audit-000007.jsonl.gz"), Bun.gzipSync(record("old")));
  w.write(join(w.state, "audit.jsonl"), " ".repeat(4 << 20));
  await w.run(bash());
  expect(logsOf(w)).toEqual(["audit-000007.jsonl.gz", "audit-000008.jsonl", "audit.jsonl"]);
});

test.each([
  { days: 31, isUsed: false, kept: ["state"] },
  { days: 29, isUsed: false, kept: ["cache", "state", "tools"] },
  { days: 400, isUsed: true, kept: ["cache", "state", "tools"] },
])("of folders that are $days days old, and in use: $isUsed, $kept stay", async ({ days, isUsed, kept }) => {
  const w = world();
  const line = "for f in $HOOKCAGE_CACHE_DIR $HOOKCAGE_STATE_DIR $XDG_CACHE_HOME; do touch $f/file; done";
  w.userHooks(on("PreToolUse", command(line)));
  await newSession(w);
  const folder = join(
    w.state,
    "workspaces",
    readdirSync(join(w.state, "workspaces")).find((name) => name.endsWith("-user")),
  );
  for (const name of readdirSync(folder)) age(join(folder, name), days);
  if (!isUsed) w.userHooks({});
  await newSession(w);
  expect(
    readdirSync(folder)
      .map((name) => name.split("-")[0])
      .sort(),
  ).toEqual(kept);
});

test("a retention that takes every file keeps the count going", async () => {
  const w = world();
  withLogs(w, [92, 91]);
  w.userHooks({}, { keepLogDays: 90 });
  await newSession(w);
  expect([logsOf(w), await logged(w)]).toEqual([["audit-000002.jsonl"], ""]);
});

test("half a compressed file beside its original repeats nothing", async () => {
  const w = world();
  const text = Array.from({ length: 1000 }, (_, index) => record(`hook ${index}`)).join("");
  w.write(join(w.state, "audit-000001.jsonl"), text);
  w.write(join(w.state, "audit-000001.jsonl.gz"), Bun.gzipSync(text).subarray(0, 1000));
  expect(await logged(w)).toBe(text);
});
