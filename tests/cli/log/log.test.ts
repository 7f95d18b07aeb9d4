import { expect, onTestFinished, test } from "bun:test";
import { appendFileSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { onTerminal, widestLine } from "../../support/terminal.ts";
import { command, eventually, on, world } from "../../support/world.ts";

const record = (hook, fields = {}) => {
  const run = { v: 1, type: "hook.run", time: "2026-01-10T12:00:00.000Z", workspace: "/elsewhere", source: "user" };
  return `${JSON.stringify({ ...run, event: "Stop", session_id: "s", outcome: "continue", hook, duration_ms: 1, ...fields })}\n`;
};
const logFile = (w, name = "audit.jsonl") => join(w.state, name);
const hooksIn = (text) => text.match(/.+\n/g)?.map((line) => JSON.parse(line).hook) ?? [];
const hooks = async (w, ...args) => hooksIn((await w.cli(["log", "--json", ...args])).stdout);

test("log shows real runs, skips and approvals, and --json prints the records as they are", async () => {
  const w = world();
  w.repoHooks(on("PreToolUse", command("exit 2")));
  await w.run();
  await w.trust();
  await w.run();
  expect((await w.cli(["log", "--json"])).stdout).toBe(w.read(logFile(w)));
  expect((await w.cli(["log"])).stdout).toMatch(
    /skipped +PreToolUse +Bash +exit 2\n.*not trusted.*\n.* approved .*\n[\d:]+ block +PreToolUse +Bash +\d+ exit 2\n$/,
  );
});

test("log --hook takes a handler's id", async () => {
  const w = world();
  w.userHooks(on("PreToolUse", [command("true", { id: "first" }), command("true; true")]));
  await w.run();
  expect([await hooks(w, "--hook", "first"), await hooks(w, "--hook", "second")]).toEqual([["true"], []]);
});

test("log reads rotated files in order, and skips damaged lines with one notice", async () => {
  const w = world();
  w.write(logFile(w, "audit-000002.jsonl"), `${record("b")}{"v":1,"type":"hook.r`);
  w.write(logFile(w, "audit-000001.jsonl"), `\ufeff${record("a").replace("\n", "\r\n")}\nnull\n`);
  const long = "é".repeat(100_000);
  w.write(logFile(w), `${"\0".repeat(9 << 20)}\n${record(long)}${record("d").trim()}`);
  const { stdout, stderr, exitCode } = await w.cli(["log", "--json"]);
  expect(hooksIn(stdout)).toEqual(["a", "b", long, "d"]);
  expect({ stderr, exitCode }).toEqual({ stderr: "hookcage: Skipped 3 damaged lines of the audit log\n", exitCode: 0 });
});

test("log filters", async () => {
  const w = world();
  const recent = { time: new Date().toISOString(), workspace: w.workspace, host: "claude", tool_name: "Bash" };
  w.write(
    logFile(w),
    record("old", { session_id: "abc-1", host: "test" }) +
      record("new", { ...recent, event: "PreToolUse", outcome: "block" }),
  );
  w.write("sub/file", "");
  for (const filter of ["--session abc", "--until 2026-01-11", "--hook ol", "--outcome continue", "--host test"]) {
    expect(await hooks(w, ...filter.split(" "))).toEqual(["old"]);
  }
  for (const filter of [
    "--event pretooluse",
    "--since 1h",
    "--workspace sub",
    "--host claude",
    "--tool bash",
    "--last 1",
  ]) {
    expect(await hooks(w, ...filter.split(" "))).toEqual(["new"]);
  }
  expect(await hooks(w, "--session", "abc", "--since", "1h")).toEqual([]);
  expect(await hooks(w, "--last", "0")).toEqual([]);
});

test("log --stats counts each hook's runs and finds its percentiles", async () => {
  const w = world();
  const outcomes = ["block", "block", "error", "timeout"];
  const runs = Array.from({ length: 100 }, (_, n) =>
    record("a", { duration_ms: 100 - n, outcome: outcomes[n] ?? "continue" }),
  );
  w.write(logFile(w), [record("b"), record("a", { type: "hook.skip" }), ...runs].join(""));
  expect((await w.json(["log", "--stats"])).hooks).toEqual([
    { source: "user", hook: "a", runs: 100, blocks: 2, failures: 2, p50_ms: 50, p95_ms: 95 },
    { source: "user", hook: "b", runs: 1, blocks: 0, failures: 0, p50_ms: 1, p95_ms: 1 },
  ]);
  expect((await w.cli(["log", "--stats"])).stdout).toMatch(/100 +2 +2 +50 +95 +user +a\n/);
});

test.each([
  ["with no log yet", "", []],
  ["after the last records", record("x") + record("y"), ["y"]],
])("log --follow, %s, waits for whole lines and keeps up with rotations", async (_name, initial, expected) => {
  const w = world();
  mkdirSync(w.state, { recursive: true });
  if (initial) w.write(logFile(w), initial);
  const child = w.spawn([w.executable, "log", "--json", "--follow", ...(initial ? ["--last", "1"] : [])]);
  onTestFinished(() => child.kill());
  const chunks = [];
  child.stdout.pipeTo(new WritableStream({ write: (bytes) => void chunks.push(bytes) }));
  const printed = () => hooksIn(Buffer.concat(chunks).toString());
  const sees = (hook) => eventually(() => printed().includes(hook), `record ${hook}`);
  for (const hook of expected) await sees(hook);

  appendFileSync(logFile(w), record("a") + record("b").slice(0, 30));
  await sees("a");
  appendFileSync(logFile(w), record("b").slice(30));
  for (const [index, hook] of ["c", "d"].entries()) {
    renameSync(logFile(w), logFile(w, `audit-00000${index + 1}.jsonl`));
    appendFileSync(logFile(w), record(hook));
  }
  await sees("d");
  expect(printed()).toEqual([...expected, "a", "b", "c", "d"]);
});

test("the table fits 80 columns and spells out controls", async () => {
  const w = world();
  const tool_name = `mcp__server__${"tool".repeat(30)}`;
  w.write(
    logFile(w),
    record(`echo \x1b[2J${"long ".repeat(30)}`, { tool_name, event: "PostToolUseFailure", cause: "a\nb" }),
  );
  const { output } = await onTerminal(w, [w.executable, "log"], { env: { NO_COLOR: "1" } });
  expect(output).toContain("\\x1b[2J");
  expect(output).not.toContain("\x1b");
  expect(widestLine(output)).toBeLessThanOrEqual(80);
});

test.each([
  [[], 0, "no such records"],
  [["--since", "yesterday"], 2, "an age such as 2h"],
  [["--last", "-1"], 2, "whole number"],
  [["--stats", "--follow"], 2, "cannot go with"],
])("log %j with no log exits %d", async (args, exitCode, message) => {
  expect(await world().cli(["log", ...args])).toEqual({
    exitCode,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});
