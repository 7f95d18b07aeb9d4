import { describe, expect, test } from "bun:test";
import { call, expectDifference, expectSame, hook, prints, sideBySide, specific } from "./compare.ts";

const bash = (command) => call("Bash", { command });
const touch = [bash("touch ran-call")];
const before = (script, fields = {}) => ({ hooks: [hook("PreToolUse", script, fields)], calls: touch });
const decides = (permissionDecision) =>
  specific("PreToolUse", { permissionDecision, permissionDecisionReason: "MARK-why" });
const unlessRepeated = `case $event in *'"stop_hook_active":true'*) exit 0 ;; esac; `;
const subagent = call("Agent", {
  description: "Look",
  prompt: "Look",
  subagent_type: "general-purpose",
  run_in_background: false,
});
/** Not among the tools that the client is told to allow. */
const UNAPPROVED = { args: ["--settings", JSON.stringify({ permissions: { ask: ["Bash(touch *)"] } })] };

describe("before a tool", () => {
  test.each([
    ["exit 2", "echo MARK-why >&2; exit 2"],
    ["a denial", decides("deny")],
    ["a denial beside exit 1", `${decides("deny")}; exit 1`],
    ["a block in the older form", prints({ decision: "block", reason: "MARK-why" })],
    ["an ask", decides("ask")],
    ["an ask beside exit 1", `${decides("ask")}; exit 1`],
  ])("%s stops it", (_, script) => expectSame("claude", before(script), { ran: [], told: ["MARK-why"] }));

  test.each([
    ["exit 1", "echo MARK-why >&2; exit 1"],
    ["plain output", "echo MARK-why"],
    ["broken JSON", "echo '{ MARK-why'"],
    ["a message", prints({ systemMessage: "MARK-why", suppressOutput: true })],
    ["a timeout", "sleep 5; exit 2", { timeout: 1 }],
  ])("%s lets it run", (_, script, fields = {}) =>
    expectSame("claude", before(script, fields), { ran: ["ran-call"], told: [] }),
  );

  test("a failure stops it with onFailure", () =>
    expectSame("claude", before("exit 1", { onFailure: "block" }), { ran: [] }));

  test("a guard on Bash stops a watch", () => {
    const calls = [call("Monitor", { command: "touch ran-call", description: "Watch", timeout_ms: 1000 })];
    const table = {
      ...before("echo MARK-why >&2; exit 2", { matcher: "Bash" }),
      calls,
      args: ["--allowedTools", "Monitor"],
    };
    return expectSame("claude", table, { ran: [], told: ["MARK-why"] });
  });

  test("a rewrite counts with canApprove", () => {
    const rewrite = specific("PreToolUse", { updatedInput: { command: "touch ran-rewritten" } });
    const table = { ...before(rewrite, { canApprove: true }), differs: { bridged: { ran: ["ran-call"] } } };
    return expectSame("claude", table, { ran: ["ran-rewritten"] });
  });

  test.each([
    ["allow", ["ran-call"], { canApprove: true }],
    ["deny", [], {}],
  ])("at the permission prompt, %s decides", (behavior, ran, fields) => {
    const hooks = [hook("PermissionRequest", specific("PermissionRequest", { decision: { behavior } }), fields)];
    return expectSame("claude", { hooks, calls: touch, ...UNAPPROVED, differs: { bridged: { ran: [] } } }, { ran });
  });
});

describe("after a tool", () => {
  const masks = (field) =>
    `printf %s "$event" | jq -c '{ hookSpecificOutput: { hookEventName: "PostToolUse", ${field}: (.tool_response | walk(if type == "string" then gsub("secret"; "masked") else . end)) } }'`;
  const setup = (w) => {
    w.write("a.txt", "MARK-secret");
    w.write("~/servers.json", {
      mcpServers: { demo: { command: process.execPath, args: [`${import.meta.dir}/mcp-server.ts`] } },
    });
  };
  const args = ["--allowedTools", "Grep,mcp__demo__echo", "--mcp-config", "../servers.json"];
  const echo = () => call("mcp__demo__echo", { text: "MARK-secret" });

  test.each([
    ["Bash", "updatedToolOutput", () => bash("cat a.txt")],
    ["Read", "updatedToolOutput", (w) => call("Read", { file_path: w.path("a.txt") })],
    ["Grep", "updatedToolOutput", () => call("Grep", { pattern: "MARK", path: "a.txt", output_mode: "content" })],
    ["an MCP tool", "updatedToolOutput", echo],
    ["an MCP tool", "updatedMCPToolOutput", echo],
  ])("the result of %s is masked through %s", (_, field, step) => {
    const table = { hooks: [hook("PostToolUse", masks(field))], calls: (w) => [step(w)], setup, args, scope: "repo" };
    return expectSame("claude", table, { told: ["MARK-masked"] });
  });

  test.each([
    ["exit 2", "echo MARK-why >&2; exit 2", { told: ["MARK-why"], turns: 2 }],
    ["a block", prints({ decision: "block", reason: "MARK-why" }), { told: ["MARK-why"], turns: 2 }],
    ["continue: false", prints({ continue: false, stopReason: "Enough" }), { turns: 1 }],
  ])("%s has the same effect", (_, script, expected) =>
    expectSame("claude", { hooks: [hook("PostToolUse", script)], calls: touch }, expected),
  );

  test("all that an async hook says reaches the model later", () => {
    const output = {
      systemMessage: "MARK-message",
      hookSpecificOutput: { hookEventName: "PostToolUse", additionalContext: "MARK-context" },
    };
    const scripts = [prints(output), "echo MARK-objection >&2; exit 2", "echo MARK-plain"];
    const hooks = scripts.map((script) => hook("PostToolUse", script, { async: true, matcher: "Write" }));
    const calls = (w) => [call("Write", { file_path: w.path("a.txt"), content: "x" }), bash("sleep 2"), bash("true")];
    return expectSame("claude", { hooks, calls }, { told: ["MARK-context", "MARK-message", "MARK-objection"] });
  });
});

test.each([
  ["as plain text", (event) => `echo MARK-${event}`, ["SessionStart", "UserPromptExpansion", "UserPromptSubmit"]],
  ["as JSON", (event) => specific(event, { additionalContext: `MARK-${event}` })],
  ["beside exit 1", (event) => `${specific(event, { additionalContext: `MARK-${event}` })}; exit 1`],
])("context %s reaches the model at the same events", (_, script, only = undefined) => {
  const events = [
    ...["PostToolBatch", "PostToolUse", "PostToolUseFailure", "PreToolUse", "SessionStart", "Stop", "SubagentStart"],
    ...["SubagentStop", "UserPromptExpansion", "UserPromptSubmit"],
  ];
  const table = {
    hooks: events.map((event) => hook(event, unlessRepeated + script(event))),
    setup: (w) => w.write(".claude/commands/go.md", "Do the task"),
    calls: [bash("true"), bash("false"), subagent],
    ...{ prompt: "/go", args: ["--allowedTools", "Agent"] },
  };
  return expectSame("claude", table, { told: (only ?? events).map((event) => `MARK-${event}`) });
});

test("what a hook prints before a compaction steers the summary", () => {
  const sessions = [{}, { prompt: "/compact", args: ["--continue"] }];
  const differs = { "in place": { told: [] } };
  return expectSame(
    "claude",
    { hooks: [hook("PreCompact", "echo MARK-keep")], sessions, differs },
    { told: ["MARK-keep"] },
  );
});

test.each([
  ["UserPromptSubmit", "exit 2", 0],
  ["UserPromptSubmit", prints({ decision: "block", reason: "No" }), 0],
  ["UserPromptSubmit", prints({ continue: false }), 0],
  ["SessionStart", "exit 2", 1],
  ["Stop", `${unlessRepeated}echo MARK-why >&2; exit 2`, 2],
  ["Stop", unlessRepeated + prints({ decision: "block", reason: "MARK-why" }), 2],
  ["Stop", "echo MARK-why >&2; exit 2", 9],
])("at %s, `%s` leaves the model %d turns", (event, script, turns) =>
  expectSame("claude", { hooks: [hook(event, script)] }, { turns }),
);

test("fields that grant nothing arrive", async () => {
  const start = specific("SessionStart", { sessionTitle: "Named-by-a-hook", reloadSkills: true, watchPaths: [] });
  const refusal = {
    decision: "block",
    reason: "No",
    hookSpecificOutput: { hookEventName: "UserPromptSubmit", suppressOriginalPrompt: true },
  };
  const table = {
    hooks: [
      hook("SessionStart", start),
      hook("UserPromptSubmit", `case $event in *private*) ${prints(refusal)} ;; esac`),
    ],
    sessions: [{}, { prompt: "Something private" }],
  };
  const { native, caged } = await expectSame("claude", table, { turns: 1 });
  for (const { w, shown } of [native, caged]) {
    expect(shown).not.toContain("Something private");
    expect((await w.exec(["grep", "-rl", '"customTitle":"Named-by-a-hook"', w.path("~/.claude")])).exitCode).toBe(0);
  }
});

describe("a hook that would lose something stays with Claude Code", () => {
  test.each([
    ["rewrite", specific("PreToolUse", { updatedInput: { command: "touch ran-rewritten" } }), ["ran-rewritten"]],
    ["defer", decides("defer"), []],
    ["async", `${prints({ async: true })}; exit 0`, ["ran-call"]],
    ["background", "(sleep 0.1; touch ran-later) > /dev/null 2>&1 &", ["ran-call", "ran-later"]],
  ])("%s", (stays, script, ran) =>
    expectSame("claude", { ...before(script), calls: [bash("sleep 1; touch ran-call")], stays }, { ran }),
  );
});

describe("the deliberate differences", () => {
  test("an approval needs canApprove", () => {
    const hooks = [hook("PermissionRequest", specific("PermissionRequest", { decision: { behavior: "allow" } }))];
    return expectDifference("claude", { hooks, calls: touch, ...UNAPPROVED }, "seems to approve calls", { ran: [] });
  });

  test("a denial counts in a form that Claude Code passes over", () =>
    expectDifference("claude", before(prints({ decision: "deny" })), "each of its objections", { ran: [] }));

  test("ending the turn also stops the call", () =>
    expectDifference("claude", before(prints({ continue: false })), "each of its objections", { ran: [] }));

  test("a hook starts at the root", () => {
    const table = { hooks: [hook("Stop", 'touch "ran-in-$(basename "$PWD")"')], calls: [bash("cd notes")] };
    return expectDifference("claude", table, "starts at the root", { ran: ["ran-in-project"] });
  });

  test("context is cut at 8 KiB, and the user is told", async () => {
    const hooks = [hook("UserPromptSubmit", "printf 'MARK-start %9000s MARK-end' .")];
    const { native, caged } = await sideBySide("claude", { hooks });
    expect([native.seen.told, caged.seen.told]).toEqual([["MARK-end", "MARK-start"], ["MARK-start"]]);
    expect(caged.shown).toContain("more than 8 KiB");
  });
});
