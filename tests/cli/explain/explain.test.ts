import { expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { bash, command, on, plugin, world } from "../../support/world.ts";

const explain = (w, ...args) => w.json(["explain", ...args]);
const fates = ({ hooks }) => hooks.map(({ label, action, mismatch }) => [label, mismatch ?? action]);
const snapshot = ({ root }) =>
  readdirSync(root, { recursive: true }).map((name) => [name, statSync(join(root, name)).mtimeMs]);

test("explain says which test each hook fails, and predicts what run does", async () => {
  const w = world();
  w.userHooks({
    PreToolUse: [
      { matcher: "Bash", hooks: [command("echo a"), command("echo a"), command("echo b", { if: "Bash(rm *)" })] },
      { matcher: "bash", hooks: [command("echo c"), { type: "http" }] },
    ],
    ...on("Stopp", command("echo d")),
  });
  const explanation = await explain(w, "--command", "git push");
  expect(fates(explanation)).toEqual([
    ["echo a", "run"],
    ["echo a", "duplicate"],
    ["echo b", "if"],
    ["echo c", "matcher"],
    ["echo d", "event"],
  ]);
  expect(explanation.hooks[3].reason).toContain('did you mean "Bash"?');
  expect(explanation.hooks[4].reason).toContain('Did you mean "Stop"?');
  expect(explanation.sources[0].problems).toMatchObject([{ skipped: false }, { skipped: true }, { skipped: false }]);

  const { runs } = await w.run(bash("git push"));
  expect(runs.map(({ hook }) => hook)).toEqual(["echo a"]);
  expect(explanation.hooks[0].sandbox).toEqual({ ...runs[0].sandbox, protected: [w.path(".git")] });
  expect((await w.cli(["explain", "--command", "rm x"])).stdout).toMatch(
    /runs +│ echo b[\s\S]*malformed[\s\S]*2 hooks to run/,
  );
});

test("explain runs nothing and writes nothing, in a new session or a known one", async () => {
  const w = world();
  // An engine would change its own folder a moment after the run below.
  w.engine = "none";
  w.userHooks(on("PreToolUse", command("touch marker ~/made", { sandbox: { write: ["~/made"] } })), {
    resident: false,
  });
  w.write(".hookcage/p.ts", "export default () => {};");
  w.repoHooks(on("PreToolUse", plugin(".hookcage/p.ts")));
  const leavesNoTrace = async (expected) => {
    const before = snapshot(w);
    const { hooks } = await w.json(["explain"], { stdin: w.event(bash()) });
    expect(hooks.map(({ action }) => action)).toEqual(expected);
    expect(snapshot(w)).toEqual(before);
  };
  await leavesNoTrace(["run", "skip"]);
  await w.trust();
  await w.run();
  expect(w.exists("marker") && w.exists("~/made")).toBe(true);
  await leavesNoTrace(["run", "run"]);
});

test("explain shows the guards that hold a call, and those that keep running", async () => {
  const w = world();
  w.write("a.sh", "#!/bin/sh\n");
  w.repoHooks(on("PreToolUse", [command("./a.sh"), command("true")]));
  await w.trust();
  w.write("a.sh", "#!/bin/sh\n:\n");
  w.userHooks(on("PreToolUse", plugin("missing.ts")));
  expect(fates(await explain(w, "--tool", "Read"))).toEqual([
    ["missing.ts", "hold"],
    ["./a.sh", "run"],
    ["true", "run"],
  ]);
  w.write(w.userFile, "{");
  expect((await explain(w, "--tool", "Read")).holds).toEqual([expect.stringContaining("cannot be used")]);
  expect((await explain(w, "--event", "Stop")).holds).toEqual([]);
  expect((await w.cli(["explain", "--tool", "Read"])).stdout).toContain("The call is held");
});

test("explain does not evaluate a pattern that nobody approved", async () => {
  const w = world();
  w.repoHooks(on("PreToolUse", command("true"), "^Nothing$"));
  expect(fates(await explain(w, "--tool", "Bash"))).toEqual([["true", "skip"]]);
  await w.trust();
  expect(fates(await explain(w, "--tool", "Bash"))).toEqual([["true", "matcher"]]);
});

test.each([
  [["--event", "PostToolUse", "--file", "a.ts"], "file"],
  [["--tool", "WebFetch", "--input", '{"url":"https://example.com/"}'], "url"],
  [["--event", "SessionStart", "--value", "resume"], "start"],
])("explain %j builds the event", async (args, label) => {
  const w = world();
  w.userHooks({
    ...on("PostToolUse", [command("file", { if: "Edit(*.ts)" }), command("no", { if: "Edit(*.py)" })]),
    ...on("PreToolUse", [
      command("url", { if: "WebFetch(domain:example.com)" }),
      command("no", { if: "WebFetch(domain:x)" }),
    ]),
    ...on("SessionStart", command("start"), "resume"),
  });
  expect(fates(await explain(w, ...args)).filter(([, fate]) => fate === "run")).toEqual([[label, "run"]]);
});

test.each([
  [[], "", 2, "There is no event to explain"],
  [["--event", "PreToolUse"], "", 2, "--tool Bash"],
  [["--tool", "X", "--input", "[]"], "", 2, "must be a JSON object"],
  [[], "{", 1, "not valid JSON"],
])("explain %j with input %j exits %d", async (args, stdin, exitCode, message) => {
  expect(await world().cli(["explain", ...args], { stdin })).toEqual({
    exitCode,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

test("run --debug adds matches, timings and output to standard error, and leaves the answer alone", async () => {
  const w = world();
  w.userHooks(on("PreToolUse", command("echo out; printf 'no\\033[2J' >&2; exit 2")));
  const run = (...args) => w.cli(["run", "--host", "claude", ...args], { stdin: w.event(bash()) });
  const [plain, debug] = [await run(), await run("--debug")];
  expect({ ...debug, stderr: "" }).toEqual(plain);
  expect(debug.stderr).toMatch(
    /runs +│ echo out[\s\S]*exit 2 after [\d.]+ ms[\s\S]*stdout +│ out\n +stderr +│ no\\x1b\[2J/,
  );
  expect(debug.stderr).toContain("Decision: block");
});

test("explain --host takes that agent's names, and says when it never sends the event", async () => {
  const w = world();
  w.userHooks(on("PreToolUse", command("true"), "Bash"));
  const native = await explain(w, "--host", "gemini", "--event", "BeforeTool", "--tool", "run_shell_command");
  expect(native).toMatchObject({ event: "PreToolUse", hooks: [{ action: "run" }], notices: [] });
  expect((await explain(w, "--host", "gemini", "--event", "SubagentStop")).notices[0]).toContain("never run there");
});

test("explain shows the tripwire's hold, which no hook file mentions", async () => {
  const w = world();
  expect((await w.cli(["explain", "--command", "hookcage revoke"])).stdout).toMatch(/is held.*\n.*"hookcage revoke"/);
  expect((await explain(w, "--command", "hookcage list")).holds).toBeEmpty();
});

test("explain takes the session's kind, as run does", async () => {
  const w = world();
  w.userHooks(on("PreToolUse", command("true")));
  const action = async (...args) => (await explain(w, "--command", "ls", ...args)).hooks[0].action;
  expect(await action("--session-kind", "desk")).toBe("run");
  expect(await action("--session-kind", "board")).toBe("skip");
  expect(await action("--tools-user")).toBe("skip");
});

test("explain gives the cause of a hold once", async () => {
  const w = world();
  w.write("~/.config/hookcage/hooks.json", "{");
  expect((await w.cli(["explain", "--command", "ls"])).stdout.match(/cannot be used/g)).toHaveLength(1);
});
