import { describe, expect, test } from "bun:test";
import { bash, command, on, plugin, prompt, world } from "../../support/world.ts";

const specific = (fields) => ({ hookSpecificOutput: { hookEventName: "PreToolUse", ...fields } });
const json = (value) => ({ stdout: JSON.stringify(value) });
const stop = { hook_event_name: "Stop", stop_hook_active: false };
const afterTool = { ...bash(), hook_event_name: "PostToolUse" };
const notice = (text) => [expect.stringContaining(text)];

/** Each row says what a hook does, and runs once as a command and once as a plugin. */
const TABLE = [
  ["exit 0 carries on", {}, { decision: "continue", notices: [], outcome: "continue" }],
  ["plain stdout is not context before a tool", { stdout: "hello" }, { decision: "continue", context: "" }],
  ["plain stdout is context on a prompt", { event: prompt(), stdout: "hello\n" }, { context: "hello" }],
  ["a bracketed line is plain text", { event: prompt(), stdout: "[git] clean" }, { context: "[git] clean" }],
  ["additionalContext is context", json(specific({ additionalContext: "note" })), { context: "note" }],
  ["context is cut between characters", { event: prompt(), stdout: "é".repeat(5000) }, { context: "é".repeat(4096) }],
  ["exit 2 blocks with stderr", { stderr: "no\n", exit: 2 }, { decision: "block", reason: "no", outcome: "block" }],
  [
    "exit 2 in silence still has a reason",
    { exit: 2 },
    { decision: "block", reason: expect.stringMatching(/^Blocked by/) },
  ],
  ["exit 2 beats an approval", { ...json(specific({ permissionDecision: "allow" })), exit: 2 }, { decision: "block" }],
  ["exit 2 blocks a prompt", { event: prompt(), stderr: "no", exit: 2 }, { decision: "block", reason: "no" }],
  [
    "exit 2 after a tool is feedback",
    { event: afterTool, stderr: "lint", exit: 2 },
    { decision: "continue", feedback: "lint" },
  ],
  [
    "exit 2 at session start is a notice",
    { event: { hook_event_name: "SessionStart" }, stderr: "no", exit: 2 },
    { decision: "continue", notices: ["no"] },
  ],
  [
    "an unknown event runs and cannot block",
    { event: { hook_event_name: "Tomorrow" }, stderr: "no", exit: 2 },
    { decision: "continue", notices: ["no"] },
  ],
  [
    "deny blocks",
    json(specific({ permissionDecision: "deny", permissionDecisionReason: "why" })),
    { decision: "block", reason: "why" },
  ],
  ["decision block blocks", json({ decision: "block", reason: "why" }), { decision: "block", reason: "why" }],
  ["a denial counts despite exit 1", { ...json({ decision: "block", reason: "why" }), exit: 1 }, { decision: "block" }],
  ["a denial counts after a line of logging", { stdout: 'checking\n{"decision":"block"}' }, { decision: "block" }],
  [
    "a denial counts after much logging",
    { stdout: `${"log\n".repeat(9000)}{"decision":"block"}` },
    { decision: "block" },
  ],
  ["a denial counts between lines of logging", { stdout: 'a\n{\n  "decision": "block"\n}\nb' }, { decision: "block" }],
  [
    "a long denial counts after logging",
    { stdout: `a\n${JSON.stringify({ decision: "block", reason: '"'.repeat(40_000) })}` },
    { decision: "block" },
  ],
  ["a broken denial after logging is a failure", { stdout: 'a\n{"decision":"block",' }, { outcome: "error" }],
  [
    "a reason that quotes an imitation of Python's still blocks",
    { stderr: "python3: can't open file 'x': [Errno 2]'; rm x is not allowed\n", exit: 2 },
    { decision: "block" },
  ],
  ["an ask counts after logging", { stdout: 'a\n{"permissionDecision":"ask"}' }, { decision: "ask" }],
  [
    "elsewhere, a verdict after logging is a notice",
    { event: stop, stdout: 'a\n{"decision":"block"}' },
    { decision: "continue", notices: notice("among other output") },
  ],
  [
    "exit 2 blocks, also with Python's words for a missing script",
    { stderr: "python3: can't open file '/p/a.py': [Errno 2] No such file or directory\n", exit: 2 },
    { decision: "block" },
  ],
  ["a denial counts past 16 KiB", json({ pad: "x".repeat(100_000), decision: "block" }), { decision: "block" }],
  [
    "continue false blocks and ends the turn",
    json({ continue: false, stopReason: "enough" }),
    { decision: "block", reason: "enough", endTurn: true },
  ],
  ["continue false does not prolong a stop", { event: stop, ...json({ continue: false }) }, { decision: "continue" }],
  [
    "ask asks",
    json(specific({ permissionDecision: "ask", permissionDecisionReason: "sure?" })),
    { decision: "ask", reason: "sure?" },
  ],
  ["allow is ignored", json(specific({ permissionDecision: "allow" })), { decision: "continue", ignored: ["allow"] }],
  ["approve is ignored", json({ decision: "approve" }), { decision: "continue", ignored: ["allow"] }],
  ["a rewrite is ignored", json(specific({ updatedInput: { command: "x" } })), { ignored: ["updatedInput"] }],
  ["a rewritten result is ignored", json(specific({ updatedToolOutput: "x" })), { ignored: ["updatedToolOutput"] }],
  ["systemMessage is a notice", json({ systemMessage: "psst" }), { notices: ["psst"] }],
  [
    "exit 1 is a notice",
    { stderr: "oops", exit: 1 },
    { decision: "continue", notices: notice("oops"), outcome: "error" },
  ],
  ["a signal is a notice", { kill: true }, { decision: "continue", notices: notice("Hook"), outcome: "error" }],
  ["a timeout is a notice", { hang: true }, { decision: "continue", notices: notice("timed out"), outcome: "timeout" }],
  ["broken JSON is a notice", { stdout: '{"decision":' }, { decision: "continue", notices: notice("broken JSON") }],
  ["a misspelt decision is a notice", json({ decision: "blokc" }), { notices: notice('"blokc"'), outcome: "error" }],
  ["onFailure blocks on exit 1", { exit: 1, onFailure: "block" }, { decision: "block", outcome: "error" }],
  ["onFailure blocks on a timeout", { hang: true, onFailure: "block" }, { decision: "block", outcome: "timeout" }],
  ["onFailure blocks on broken JSON", { stdout: "{", onFailure: "block" }, { decision: "block" }],
  ["onFailure leaves a success alone", { onFailure: "block" }, { decision: "continue" }],
  ["a failure never blocks Stop", { event: stop, exit: 1, onFailure: "block" }, { decision: "continue" }],
  ["escapes in a reason stay text", { stderr: "\x1b[31mred\x1b[0m\rx", exit: 2 }, { reason: "red\\x0dx" }],
];

const KINDS = {
  command: ({ exit = 0, kill, hang }) =>
    command(`cat out; cat err >&2; ${kill ? "kill -9 $$;" : ""} ${hang ? "sleep 60;" : ""} exit ${exit}`),
  plugin: ({ exit = 0, kill, hang }, w) => {
    w.write(
      "hook.ts",
      `import { readFileSync } from "node:fs";
       export default async () => {
         process.stdout.write(readFileSync("out"));
         process.stderr.write(readFileSync("err"));
         ${kill ? "process.kill(process.pid, 9);" : ""} ${hang ? "await Bun.sleep(60_000);" : ""}
         ${exit ? `process.exit(${exit});` : ""}
       };`,
    );
    return plugin("hook.ts");
  },
};

describe.each(Object.keys(KINDS))("a %s", (kind) => {
  test.each(TABLE)("%s", async (_, behaviour, expected) => {
    const { event = bash(), stdout = "", stderr = "", onFailure, hang } = behaviour;
    const w = world();
    w.write("out", stdout);
    w.write("err", stderr);
    w.repoHooks(on(event.hook_event_name, { ...KINDS[kind](behaviour, w), onFailure, timeout: hang ? 0.5 : 60 }));
    await w.trust();
    const answer = await w.run(event);
    expect(answer.runs).toHaveLength(1);
    expect({ ...answer.runs[0], ...answer }).toMatchObject(expected);
  });
});

const says = (output, fields) => command(`echo '${JSON.stringify(output)}'`, fields);
const asks = says(specific({ permissionDecision: "ask", permissionDecisionReason: "sure?" }));
const rewrites = (text) =>
  says(specific({ permissionDecision: "allow", updatedInput: { command: text } }), { canApprove: true });

describe("several hooks", () => {
  test("reasons come in file order, the user's first, whichever finishes first", async () => {
    const w = world();
    w.userHooks(on("PreToolUse", [command("sleep 0.2; echo one >&2; exit 2"), asks]));
    w.repoHooks(on("PreToolUse", command("echo two >&2; exit 2")));
    await w.trust();
    expect(await w.run()).toMatchObject({ decision: "block", reason: "one\ntwo" });
  });

  test("they run at the same time", async () => {
    const w = world();
    const meet = (own, other) => command(`touch $TMPDIR/${own}; until [ -e $TMPDIR/${other} ]; do sleep 0.01; done`);
    w.userHooks(on("PreToolUse", [meet("a", "b"), meet("b", "a")]));
    expect((await w.run()).runs.map(({ outcome }) => outcome)).toEqual(["continue", "continue"]);
  });

  test("identical ones run once, across groups and files", async () => {
    const w = world();
    w.userHooks({
      PreToolUse: [{ hooks: [command("true")] }, { matcher: "Bash", hooks: [command("true"), command(":")] }],
    });
    w.repoHooks(on("PreToolUse", command("true")));
    await w.trust();
    expect((await w.run()).runs.map(({ hook }) => hook).sort()).toEqual([":", "true"]);
  });
});

describe("canApprove", () => {
  test("lets a user's hook approve and rewrite, and a silent hook does not undo that", async () => {
    const w = world();
    w.userHooks(on("PreToolUse", [command("true"), rewrites("ls")]));
    expect(await w.run()).toMatchObject({ decision: "allow", updatedInput: { command: "ls" } });
  });

  test("means nothing in a repository's file", async () => {
    const w = world();
    w.repoHooks(on("PreToolUse", rewrites("ls")));
    await w.trust();
    const answer = await w.run();
    expect(answer).toMatchObject({
      decision: "continue",
      notices: Array(3).fill(expect.stringContaining("canApprove")),
    });
    expect(answer.updatedInput).toBeUndefined();
    expect(answer.runs[0].ignored).toEqual(["allow", "updatedInput"]);
  });

  test("the rewrite survives an ask", async () => {
    const w = world();
    w.userHooks(on("PreToolUse", [asks, rewrites("ls")]));
    expect(await w.run()).toMatchObject({ decision: "ask", updatedInput: { command: "ls" } });
  });

  test("a later approver is matched against the rewritten input", async () => {
    const w = world();
    w.userHooks(on("PreToolUse", [rewrites("git push"), command("exit 2", { if: "Bash(git *)", canApprove: true })]));
    expect((await w.run()).decision).toBe("block");
  });

  test("guards and their if rules see the rewritten input, and a block still wins", async () => {
    const w = world();
    const guard = command("grep -o rewritten >&2; exit 2", { if: "Bash(rewritten *)" });
    w.userHooks(on("PreToolUse", [guard, rewrites("rewritten now")]));
    expect(await w.run()).toMatchObject({ decision: "block", reason: "rewritten" });
  });
});

describe("Stop", () => {
  const decisions = async (w, count) => {
    const all = [];
    for (let turn = 0; turn < count; turn++) all.push((await w.run({ ...stop, stop_hook_active: turn > 0 })).decision);
    return all;
  };

  test("yields with a notice after eight blocks in a row, and then counts afresh", async () => {
    const w = world();
    w.userHooks(on("Stop", command("echo again >&2; exit 2")));
    expect(await decisions(w, 8)).toEqual(Array(8).fill("block"));
    expect(await w.run({ ...stop, stop_hook_active: true })).toMatchObject({
      decision: "continue",
      notices: notice("8 times in a row"),
    });
    expect((await w.run(stop)).decision).toBe("block");
  });

  test("takes its limit from stopLimit", async () => {
    const w = world();
    w.userHooks(on("Stop", command("exit 2")), { stopLimit: 2 });
    expect(await decisions(w, 4)).toEqual(["block", "block", "continue", "continue"]);
  });
});

test("run without a host speaks in exit codes and plain text", async () => {
  const w = world();
  w.userHooks({ ...on("PreToolUse", asks), ...on("UserPromptSubmit", [command("echo context"), command("exit 1")]) });
  expect(await w.cli(["run"], { stdin: w.event(bash()) })).toEqual({ exitCode: 2, stdout: "", stderr: "sure?\n" });
  expect(await w.cli(["run"], { stdin: w.event(prompt()) })).toEqual({
    exitCode: 0,
    stdout: "context\n",
    stderr: "hookcage: Hook exit 1 failed with exit code 1.\n",
  });
});
