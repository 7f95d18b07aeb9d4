// Where Qwen Code differs from what the contract suite covers.
import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { callerOf } from "../../../lib/core/hosts/caller.ts";
import { claude } from "../../../lib/core/hosts/claude/adapter.ts";
import { qwen } from "../../../lib/core/hosts/qwen/adapter.ts";
import { transcript } from "../../../lib/core/plugin/transcript.ts";
import { command, on, ROOT, toolCall, world } from "../../support/world.ts";
import { captured, capturedFrom, install, recorder, says, USER_FILES, watch } from "./support.ts";

const SHELL = "PreToolUse-run_shell_command";
const refuse = (fields) => command("echo no >&2; exit 2", fields);

async function send(w, name, changes = {}) {
  const stdin = { ...captured("qwen", name, w.workspace), ...changes };
  const { stdout } = await w.cli(["run", "--host", "qwen"], { stdin });
  return stdout ? JSON.parse(stdout) : undefined;
}

function hooked(hooks) {
  const w = world();
  w.userHooks(hooks);
  return w;
}

test("Qwen is told from every other agent by the payload, with or without a transcript", () => {
  for (const name of capturedFrom("qwen")) {
    const payload = captured("qwen", name);
    for (const each of [payload, { ...payload, transcript_path: "" }])
      expect(callerOf(claude, each, { COPILOT_CLI: "1" })).toBe(qwen);
  }
  const others = [...readdirSync(join(ROOT, "tests/fixtures/events")), "cursor", "vscode"].filter(
    (it) => it !== "qwen",
  );
  const payloads = others.flatMap((host) => capturedFrom(host).map((name) => captured(host, name)));
  expect(payloads.filter((payload) => qwen.isCalling(payload))).toEqual([]);
});

test("the empty prompt that follows a tool's result runs no hook", async () => {
  const w = hooked(on("UserPromptSubmit", refuse()));
  expect(await send(w, "UserPromptSubmit", { prompt: "", submitted_prompt: undefined })).toBeUndefined();
  expect((await send(w, "UserPromptSubmit", { submitted_prompt: undefined })).decision).toBe("block");
  expect((await send(w, "UserPromptSubmit", { prompt: "" })).decision).toBe("block");
});

test.each(["run_shell_command", "monitor"])("a guard on Bash sees %s, in the call's own folder", async (tool_name) => {
  const w = hooked(on("PreToolUse", recorder(), "Bash"));
  const seen = watch(w);
  w.write("sub/.keep", "");
  await send(w, SHELL, { tool_name, tool_input: { command: "ls", directory: w.path("sub") } });
  expect(seen()).toMatchObject([{ tool_name: "Bash", tool_input: { command: "ls" }, cwd: w.path("sub") }]);
});

test("an approval and a rewrite count at PermissionRequest, in Qwen's spelling", async () => {
  const decision = { behavior: "allow", updatedInput: { command: "ls", run_in_background: true } };
  const w = hooked(on("PermissionRequest", says({ hookSpecificOutput: { decision } }, { canApprove: true })));
  expect((await send(w, SHELL, { hook_event_name: "PermissionRequest" })).hookSpecificOutput.decision).toEqual({
    behavior: "allow",
    updatedInput: { command: "ls", is_background: true },
  });
});

test("a replaced result carries the hooks' other words, and fits in what Qwen reads", async () => {
  const replaced = says({ hookSpecificOutput: { updatedToolOutput: "masked", additionalContext: "fact" } });
  const answer = await send(hooked(on("PostToolUse", [replaced, refuse()])), "PostToolUse-run_shell_command");
  expect(answer).toEqual({ continue: false, stopReason: "masked\n\nno\n\nfact" });
  const huge = { decision: "continue", context: "", notices: [], updatedToolOutput: "\x01".repeat(1 << 20) };
  expect(qwen.answer(huge, "PostToolUse").stdout.length).toBeLessThan(1 << 20);
});

test("a notice waits for Stop, and is given there once", async () => {
  const w = hooked(on("PreToolUse", says({ systemMessage: "note" })));
  await send(w, SHELL);
  await send(w, "UserPromptSubmit", { prompt: "", submitted_prompt: undefined });
  expect((await send(w, "Stop")).systemMessage).toBe("hookcage: note");
  expect(await send(w, "Stop")).toBeUndefined();
});

test("install answers within the minute that Qwen waits, and follows QWEN_HOME", async () => {
  const w = world();
  await w.cli(["install", "qwen"], { env: { QWEN_HOME: w.path("~/moved") } });
  const { PreToolUse, SessionStart } = JSON.parse(w.read("~/moved/settings.json")).hooks;
  expect(PreToolUse[0].hooks[0].command).toContain("--deadline 54 ");
  // From 1000 on, Qwen would read milliseconds.
  expect(SessionStart[0].hooks[0].timeout).toBeWithin(60, 1000);
});

test("doctor reports the sandbox with which Qwen runs no hook", async () => {
  const w = world();
  await install(w, "qwen");
  expect((await w.cli(["doctor"])).stdout).not.toContain("executionSandbox");
  w.write(USER_FILES.qwen, { ...JSON.parse(w.read(USER_FILES.qwen)), tools: { executionSandbox: {} } });
  expect((await w.cli(["doctor"])).stdout).toContain("tools.executionSandbox");
});

describe("import", () => {
  async function imported(matcher, fields) {
    const w = world();
    await install(w, "qwen");
    w.write(".qwen/settings.json", { hooks: on("PreToolUse", refuse(fields), matcher) });
    await w.cli(["import"]);
    return JSON.parse(w.read(".hookcage/hooks.json")).hooks.PreToolUse[0];
  }

  test.each([
    ["^run_shell_command$", "Bash"],
    ["Shell|WriteFile", "Bash|Write"],
    ["Write|Edit", "Write|Edit"],
    ["write_file|edit", "Write|Edit|NotebookEdit"],
    ["read_.*", "read_.*"],
  ])("turns the matcher %s into %s", async (matcher, expected) => {
    expect((await imported(matcher)).matcher).toBe(expected);
  });

  test.each([10, 10_000])("reads a timeout of %d as ten seconds", async (timeout) => {
    expect((await imported("Bash", { timeout })).hooks[0].timeout).toBe(10);
  });
});

test("a transcript shows the tool inside tool_call, and leaves out thoughts and what hooks added", () => {
  const functionCall = { id: "1", name: "tool_call", args: { name: "web_fetch", arguments: { url: "u" } } };
  const rows = [
    { type: "user", message: { parts: [{ text: "Go" }, { text: "<qwen:user-prompt-submit-context>\nx" }] } },
    { type: "user", subtype: "notification", message: { parts: [{ text: "A task ended" }] } },
    { type: "assistant", message: { parts: [{ text: "Hm", thought: true }, { functionCall }] } },
  ];
  const transcript_path = world().write("t.jsonl", rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  expect([...transcript({ transcript_path, host_name: "qwen" })]).toMatchObject([
    { kind: "tool", tool_name: "WebFetch", tool_input: { url: "u" } },
    { kind: "prompt", text: "Go" },
  ]);
});

test.each([
  ["ShellTool", "run_shell_command"],
  ["ShellTool|mcp__.*", "run_shell_command"],
  ["FindFiles", "glob"],
  ["CronCreate", "cron_create"],
])("an imported guard on %s still blocks %s, and no other tool", async (matcher, tool_name) => {
  const w = world();
  w.write("~/.qwen/settings.json", { hooks: on("PreToolUse", command("exit 2"), matcher) });
  await w.cli(["import"]);
  const decisionOn = async (tool) => (await w.run(toolCall(tool, {}), { args: ["--host", "qwen"] })).decision;
  expect([await decisionOn(tool_name), await decisionOn("read_file")]).toEqual(["block", "continue"]);
});

test("a trial gives a script the agent's own variable for the workspace", async () => {
  const w = world();
  const script = w.write("~/note.sh", '#!/bin/sh\nset -u\necho >> "$QWEN_PROJECT_DIR/ran.log"\n');
  w.write("~/.qwen/settings.json", { hooks: on("Stop", command(script)) });
  const { stdout } = await w.cli(["import", "--try"]);
  expect(stdout).toContain("Moved 1 hook");
  expect(stdout).not.toContain("In its trial");
});

test.each([
  ["a trailing comma", '{ "ui": {}, }', 60, "not plain JSON"],
  ["a timeout that Qwen does not wait for", "{ // mine\n}", 300, "waits only 60 s at Stop"],
])("install warns of %s, and of nothing else", async (_, settings, timeout, warning) => {
  const w = world();
  w.write("~/.qwen/settings.json", settings);
  w.userHooks(on("Stop", command("true", { timeout })));
  const notes = (await w.cli(["install", "qwen"])).stdout.replace(/\s+/g, " ").split(" ! ").slice(1);
  expect(notes).toEqual([expect.stringContaining(warning)]);
});

test("install does not warn of an imported default, or of a hook for another agent", async () => {
  const w = world();
  w.userHooks(on("Stop", [command("true", { timeout: 600 }), command(":", { timeout: 300, hosts: ["!qwen"] })]));
  expect((await w.cli(["install", "qwen"])).stdout).not.toContain("waits only");
});
