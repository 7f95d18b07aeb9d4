import { describe, expect, test } from "bun:test";
import { CLIENTS, patch } from "../drive.ts";
import { call, expectDifference, expectSame, hook, prints, sideBySide, specific } from "./compare.ts";

const denial = specific("PreToolUse", { permissionDecision: "deny", permissionDecisionReason: "MARK-why" });
const blocks = (reason) => prints({ decision: "block", reason });
const unlessRepeated = `case $event in *'"stop_hook_active":true'*) exit 0 ;; esac; `;
const CLAUDE_NAMES = { before: "PreToolUse", after: "PostToolUse", prompt: "UserPromptSubmit", stop: "Stop" };

/** Each agent's own names for its events, its own way to deny and to give context, its tools and its matchers. */
const HOSTS = {
  codex: {
    ...CLAUDE_NAMES,
    denial,
    context: (event, additionalContext) => specific(event, { additionalContext }),
    contextAt: ["PostToolUse", "PreToolUse", "SessionStart", "UserPromptSubmit"],
    tools: (w) => [patch("*** Add File: b.txt", "+x"), call("view_image", { path: w.path("a.txt") })],
    matchers: ["*", "Bash", "Bas", "as.", "^Bash$", "Edit", "Write", "apply_patch", "Edit|Write", "view_image"],
  },
  gemini: {
    ...{ before: "BeforeTool", after: "AfterTool", prompt: "BeforeAgent", stop: "AfterAgent" },
    denial: prints({ decision: "deny", reason: "MARK-why" }),
    context: (event, additionalContext) => specific(event, { additionalContext }),
    contextAt: ["AfterTool", "BeforeAgent", "SessionStart"],
    tools: () => [
      call("read_file", { file_path: "a.txt" }),
      call("write_file", { file_path: "b.txt", content: "x" }),
      call("replace", { file_path: "a.txt", old_string: "MARK", new_string: "WORD", instruction: "Change it" }),
      call("glob", { pattern: "*.md" }),
      call("grep_search", { pattern: "nothing" }),
      call("list_directory", { dir_path: "." }),
      call("write_todos", { todos: [] }),
    ],
    matchers: [
      "*",
      "run_shell_command",
      "shell",
      "write_file|replace",
      "^read_",
      "_file$",
      "glob|grep_search",
      "list_.*",
      "write",
    ],
  },
  copilot: {
    ...CLAUDE_NAMES,
    denial,
    context: (_event, additionalContext) => prints({ additionalContext }),
    contextAt: ["PostToolUse", "PreToolUse", "SessionStart", "UserPromptSubmit"],
    tools: (w) => [
      call("view", { path: w.path("a.txt") }),
      call("create", { path: w.path("b.txt"), file_text: "x" }),
      call("edit", { path: w.path("a.txt"), old_str: "MARK", new_str: "WORD" }),
      call("glob", { pattern: "*.md" }),
      call("grep", { pattern: "nothing" }),
    ],
    matchers: ["*", "Bash", "bash", "Bas", "Bas.", "Edit|Write", "create", "Read", "Grep|Glob"],
  },
};

describe.each(Object.entries(HOSTS))("%s", (host, own) => {
  const { shell } = CLIENTS[host];
  const touch = [shell("touch ran-call")];
  const setup = (w) => w.write("a.txt", "MARK-secret");

  test("every form of matcher fires as often for each tool", async () => {
    const hooks = own.matchers.map((matcher) => hook(own.before, "", { matcher, label: matcher }));
    const { native, caged } = await sideBySide(host, { hooks, setup, calls: (w) => [shell("true"), ...own.tools(w)] });
    // A hook is shown the call in Claude Code's terms, so only the matchers are compared.
    const [before, after] = [native, caged].map(({ seen }) =>
      seen.fired.map((line) => line.split(" ")[0]).filter((it) => own.matchers.includes(it)),
    );
    expect(before.filter((matcher) => matcher === "*")).toHaveLength(1 + own.tools(native.w).length);
    expect(after).toEqual(before);
  });

  test.each([
    ["a denial", own.denial, { ran: [], told: ["MARK-why"] }],
    ["exit 2", "echo why >&2; exit 2", { ran: [] }],
    ["plain output", "echo MARK-why", { ran: ["ran-call"], told: [] }],
  ])("before a tool, %s has the same effect", (_, script, expected) =>
    expectSame(host, { hooks: [hook(own.before, script)], calls: touch }, expected),
  );

  test("a block after a tool replaces its result", () =>
    expectSame(
      host,
      { hooks: [hook(own.after, blocks("MARK-masked"))], setup, calls: [shell("cat a.txt")] },
      { told: ["MARK-masked"] },
    ));

  test("context reaches the model at the same events", () => {
    const hooks = own.contextAt.map((event) => hook(event, own.context(event, `MARK-at${event}`)));
    return expectSame(host, { hooks, calls: touch }, { told: own.contextAt.map((event) => `MARK-at${event}`) });
  });

  test("a blocked prompt never reaches the model", () =>
    expectSame(host, { hooks: [hook(own.prompt, blocks("No"))] }, { turns: 0 }));

  test("a blocked stop gives the model another turn", () =>
    expectSame(
      host,
      { hooks: [hook(own.stop, unlessRepeated + blocks("MARK-why"))] },
      { turns: 2, told: ["MARK-why"] },
    ));
});

describe("a hook that would lose something stays with its agent", () => {
  const rewritten = { command: "touch ran-rewritten" };
  test.each([
    [
      "codex",
      "rewrite",
      specific("PreToolUse", { permissionDecision: "allow", updatedInput: rewritten }),
      ["ran-rewritten"],
    ],
    ["gemini", "tool_input", specific("BeforeTool", { tool_input: rewritten }), ["ran-rewritten"]],
    ["gemini", "any exit code above 1", "echo why >&2; exit 3", []],
  ])("%s: %s", (host, stays, script, ran) =>
    expectSame(
      host,
      { hooks: [hook(HOSTS[host].before, script)], calls: [CLIENTS[host].shell("touch ran-call")], stays },
      { ran },
    ),
  );
});

describe("the deliberate differences", () => {
  const before = (host, script) => ({
    hooks: [hook("PreToolUse", script)],
    calls: [CLIENTS[host].shell("touch ran-call")],
  });

  test("codex: an ask stops the call", () =>
    expectDifference(
      "codex",
      before("codex", specific("PreToolUse", { permissionDecision: "ask" })),
      "each of its objections",
      { ran: [] },
    ));

  test("copilot: exit 1 is a failure, and no block", () =>
    expectDifference("copilot", before("copilot", "exit 1"), "exit 1 lets the call run", { ran: ["ran-call"] }));
});
