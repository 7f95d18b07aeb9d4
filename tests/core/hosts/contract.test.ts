// One suite for every host, over events captured from the real clients.
import { describe, expect, test } from "bun:test";
import { isAbsolute } from "node:path";
import { isKnownEvent } from "../../../lib/core/event/events.ts";
import { AGENTS } from "../../../lib/core/hosts/index.ts";
import { command, on, world } from "../../support/world.ts";
import { captured, capturedFrom, recorder, says, watch } from "./support.ts";

const specific = (answer) => answer.hookSpecificOutput ?? {};
const denial = (answer) => specific(answer).permissionDecision === "deny" && specific(answer).permissionDecisionReason;

/** How each real client reads an answer, and which of its captured events play each role. */
const CONTRACTS = {
  claude: {
    contextAtStop: true,
    events: { shell: "PreToolUse-Bash", edited: "PostToolUse-Edit", prompt: "UserPromptSubmit", stop: "Stop" },
    denial,
    asks: true,
    approves: true,
    context: (answer) => specific(answer).additionalContext,
    rewrite: (answer) => specific(answer).updatedInput,
  },
  codex: {
    events: { shell: "PreToolUse-Bash", edited: "PostToolUse-apply_patch", prompt: "UserPromptSubmit", stop: "Stop" },
    denial,
    context: (answer) => specific(answer).additionalContext,
    rewrite: (answer) => specific(answer).permissionDecision === "allow" && specific(answer).updatedInput,
  },
  gemini: {
    events: {
      shell: "BeforeTool-run_shell_command",
      edited: "AfterTool-replace",
      prompt: "BeforeAgent",
      stop: "AfterAgent",
    },
    denial: (answer) => answer.decision === "block" && answer.reason,
    context: (answer) => specific(answer).additionalContext,
    rewrite: (answer) => specific(answer).tool_input,
  },
  copilot: {
    events: { shell: "PreToolUse-Bash", edited: "PostToolUse-Edit", prompt: "UserPromptSubmit", stop: "Stop" },
    denial,
    asks: true,
    approves: true,
    context: (answer) => answer.additionalContext,
    rewrite: (answer) => specific(answer).updatedInput,
  },
  ...Object.fromEntries(
    ["opencode", "pi"].map((name) => [
      name,
      {
        events: { shell: "PreToolUse-bash", edited: "PostToolUse-edit", prompt: "UserPromptSubmit", stop: "Stop" },
        denial,
        asks: name === "pi",
        notesApproval: name === "pi" || undefined,
        context: (answer) => specific(answer).additionalContext,
        rewrite: (answer) => specific(answer).updatedInput,
      },
    ]),
  ),
  qwen: {
    events: {
      shell: "PreToolUse-run_shell_command",
      edited: "PostToolUse-edit",
      prompt: "UserPromptSubmit",
      stop: "Stop",
    },
    denial,
    denialFields: ["decision", "reason", "continue", "stopReason", "hookSpecificOutput"],
    asks: true,
    blocks: { edited: { hookSpecificOutput: { hookEventName: "PostToolUse", additionalContext: "no" } } },
    context: (answer) => specific(answer).additionalContext,
  },
  droid: {
    events: { shell: "PreToolUse-Execute", edited: "PostToolUse-Edit", prompt: "UserPromptSubmit", stop: "Stop" },
    denial,
    refusesByExitCode: (answer) => answer.decision === "block",
    approves: true,
    context: (answer) => specific(answer).additionalContext,
    rewrite: (answer) => specific(answer).updatedInput,
  },
  cursor: {
    events: { shell: "PreToolUse-Shell", edited: "PostToolUse-Write", prompt: "UserPromptSubmit", stop: "Stop" },
    // It runs Claude Code's registration, and only the payload says who is calling.
    registration: "claude",
    denial: (answer) => answer.permission === "deny" && answer.agent_message,
    denialFields: ["permission", "agent_message", "user_message"],
    refusesByExitCode: (answer) => answer.permission === "deny" || answer.continue === false,
    blocks: {
      edited: { user_message: "hookcage: no" },
      prompt: { continue: false, user_message: "no" },
      stop: { followup_message: "no" },
    },
    contextAt: ["edited", "PostToolUse"],
    context: (answer) => answer.additional_context,
    silentBeforeTool: true,
  },
  vscode: {
    events: {
      shell: "PreToolUse-run_in_terminal",
      edited: "PostToolUse-replace",
      prompt: "UserPromptSubmit",
      stop: "Stop",
    },
    registration: "copilot",
    denial,
    asks: true,
    approves: true,
    blocks: {
      prompt: { decision: "block", reason: "no", continue: false, stopReason: "no" },
      stop: {
        decision: "block",
        reason: "no",
        hookSpecificOutput: { hookEventName: "Stop", decision: "block", reason: "no" },
      },
    },
    context: (answer) => specific(answer).additionalContext,
    rewrite: (answer) => specific(answer).updatedInput,
  },
};

const notice = (answer) => answer.systemMessage ?? answer.message ?? answer.user_message;

const CLAUDE_FIELDS = {
  Bash: ["command"],
  Read: ["file_path"],
  Write: ["file_path", "content"],
  Edit: ["file_path", "old_string", "new_string"],
};
/** Gemini's own, with no counterpart in Claude Code. */
const MODEL_EVENTS = ["BeforeModel", "AfterModel", "BeforeToolSelection"];

const refuse = (reason, fields = {}) => command(`echo ${reason} >&2; exit 2`, fields);
const decides = (permissionDecision, fields = {}) =>
  says({ hookSpecificOutput: { permissionDecision, permissionDecisionReason: "why" } }, fields);
const rewrites = says({ hookSpecificOutput: { updatedInput: { command: "echo new" } } }, { canApprove: true });

test("every agent that answers in JSON has a contract", () => {
  // Salaam answers in plain text, and has a suite of its own.
  expect([...Object.keys(CONTRACTS), "salaam"].sort()).toEqual(AGENTS.map(({ host }) => host.name).sort());
});

describe.each(Object.entries(CONTRACTS))("%s", (host, contract) => {
  const adapter = AGENTS.find((agent) => agent.host.name === host).host;
  const runArgs = (role) => [
    "run",
    "--host",
    contract.registration ?? host,
    "--event",
    contract.events[role].split("-")[0],
  ];

  async function send(role, hooks, w = world()) {
    w.userHooks(hooks);
    const stdin = captured(host, contract.events[role], w.workspace);
    const { stdout, stderr, exitCode } = await w.cli(contract.registration ? runArgs(role) : ["run", "--host", host], {
      stdin,
    });
    const answer = stdout ? JSON.parse(stdout) : undefined;
    const byExitCode = answer && contract.refusesByExitCode?.(answer);
    expect([exitCode, stderr !== ""]).toEqual(byExitCode ? [2, true] : [0, false]);
    return answer;
  }
  const beforeTool = (...handlers) => send("shell", on("PreToolUse", handlers, "Bash"));

  test.each(capturedFrom(host))("%s reaches hooks in Claude Code's terms", (name) => {
    const payload = captured(host, name);
    const { views } = adapter.normalise(payload, name.replace(/^native\/|-.*/g, ""));
    expect(views).not.toBeEmpty();
    for (const { event, toolNames } of views) {
      expect(isKnownEvent(event.hook_event_name)).toBe(!MODEL_EVENTS.includes(name));
      expect(event).toMatchObject({ host_name: host, session_id: expect.any(String) });
      expect(event.host).toEqual(captured(host, name));
      if (!event.tool_name) continue;
      expect(event.tool_name).toMatch(/^(Bash|Read|Write|Edit|Agent|mcp__demo__echo)$/);
      expect(toolNames).toEqual(expect.arrayContaining([event.tool_name, payload.tool_name ?? payload.toolName]));
      if (event.hook_event_name !== "PermissionRequest") {
        expect(event.tool_input).toContainKeys(CLAUDE_FIELDS[event.tool_name] ?? []);
      }
      if (event.tool_input.file_path) expect(isAbsolute(event.tool_input.file_path)).toBe(true);
      if (event.tool_name === "Bash" && event.hook_event_name === "PostToolUse") {
        expect(event.tool_response.stdout).toMatch(/hello|oops/);
      }
    }
  });

  test("no opinion prints nothing", async () => {
    expect(await beforeTool(command("echo chatter; echo noise >&2"))).toBeUndefined();
  });

  test("a block carries its reason, and no field that would make the host discard it", async () => {
    const answer = await beforeTool(refuse("no"));
    expect(contract.denial(answer)).toBe("no");
    expect(contract.denialFields ?? ["decision", "reason", "hookSpecificOutput"]).toEqual(
      expect.arrayContaining(Object.keys(answer)),
    );
  });

  test("a block with no reason is given one", async () => {
    expect(contract.denial(await beforeTool(command("exit 2")))).toContain("exit 2");
  });

  test("an ask prompts, or blocks where the host cannot be relied on to ask", async () => {
    const answer = await beforeTool(decides("ask"));
    if (contract.asks)
      expect(specific(answer)).toMatchObject({ permissionDecision: "ask", permissionDecisionReason: "why" });
    else expect(contract.denial(answer)).toBe("why");
  });

  test("an allow is passed on only with canApprove, and only where it means something", async () => {
    const ignored = await beforeTool(decides("allow"));
    expect(ignored && [specific(ignored), notice(ignored)]).toEqual(
      (contract.approves ?? contract.notesApproval) && contract.asks && [{}, expect.stringContaining("canApprove")],
    );
    const answer = await beforeTool(decides("allow", { canApprove: true }));
    expect(answer?.hookSpecificOutput?.permissionDecision).toBe(contract.approves ? "allow" : undefined);
  });

  test("a rewrite survives a silent hook and an ask, and guards judge the new input, or is recorded as ignored", async () => {
    if (!contract.rewrite) {
      const w = world();
      expect(await send("shell", on("PreToolUse", rewrites), w)).toEqual(
        contract.silentBeforeTool ? undefined : { systemMessage: expect.stringContaining("was ignored") },
      );
      return expect(w.audit()).toMatchObject([{ ignored: ["updatedInput"] }]);
    }
    expect(contract.rewrite(await beforeTool(command("true"), rewrites))).toEqual({ command: "echo new" });
    const asked = await beforeTool(rewrites, decides("ask"));
    expect(contract.asks ? contract.rewrite(asked).command : contract.denial(asked)).toBe(
      contract.asks ? "echo new" : "why",
    );
    const denied = await beforeTool(refuse("saw-new", { if: "Bash(echo new)" }), rewrites);
    expect(contract.denial(denied)).toBe("saw-new");
    expect(contract.rewrite(denied)).toBeFalsy();
  });

  test("a formatter sees the edited file", async () => {
    const w = world();
    const seen = watch(w);
    await send("edited", on("PostToolUse", recorder(), "Edit|Write"), w);
    expect(seen().map(({ tool_input }) => tool_input.file_path)).toEqual([w.path("notes.txt")]);
  });

  test.each([
    ["edited", "PostToolUse"],
    ["prompt", "UserPromptSubmit"],
    ["stop", "Stop"],
  ])("a block at %s gives the reason", async (role, event) => {
    expect(await send(role, on(event, refuse("no")))).toEqual(
      contract.blocks?.[role] ?? { decision: "block", reason: "no" },
    );
  });

  test("context reaches the model, up to what the host shows it", async () => {
    const [role, event] = contract.contextAt ?? ["prompt", "UserPromptSubmit"];
    const hook = contract.contextAt
      ? says({ hookSpecificOutput: { additionalContext: "fact" } })
      : command("echo fact");
    expect(contract.context(await send(role, on(event, hook)))).toBe("fact");
    const long = { decision: "continue", reason: "", feedback: "", notices: [], context: "x".repeat(10_001) };
    const lines = adapter.answer(long, event).stdout.trimEnd().split("\n");
    expect(contract.context(JSON.parse(lines.at(-1)))).toHaveLength(10_000);
    expect(lines[0]).toContain("the model got the first 10000");
  });

  test("context at a stop is a notice, unless the host takes it there", async () => {
    const answer = await send("stop", on("Stop", says({ hookSpecificOutput: { additionalContext: "fact" } })));
    if (contract.contextAtStop) return expect(contract.context(answer)).toBe("fact");
    expect(contract.context(answer)).toBeUndefined();
    expect(notice(answer)).toContain("did not reach the model");
  });

  test("an untrusted repository's guard is skipped with a notice and a record, and runs once trusted", async () => {
    const w = world();
    w.repoHooks(on("PreToolUse", refuse("no")));
    const first = await send("shell", {}, w);
    const answer = contract.silentBeforeTool ? (first ?? (await send("prompt", {}, w))) : first;
    expect(contract.denial(answer)).toBeFalsy();
    expect(notice(answer)).toContain("hookcage trust");
    expect(w.audit()).toMatchObject([{ type: "hook.skip", host }]);
    await w.trust();
    expect(contract.denial(await send("shell", {}, w))).toBe("no");
  });

  test("input that cannot be read blocks a tool call, and nothing else", async () => {
    const w = world();
    const answerAt = async (role) => JSON.parse((await w.cli(runArgs(role), { stdin: "{" })).stdout);
    expect(CONTRACTS[contract.registration ?? host].denial(await answerAt("shell"))).toContain("not valid JSON");
    expect((await answerAt("stop")).decision).toBeUndefined();
  });

  test("--json gives the same form for every host", async () => {
    const w = world();
    w.userHooks(on("PreToolUse", refuse("no")));
    const outcome = await w.json(runArgs("shell"), {
      stdin: captured(host, contract.events.shell, w.workspace),
    });
    expect(outcome).toMatchObject({
      decision: "block",
      reason: "no",
      runs: [{ host, event: "PreToolUse", tool_name: "Bash" }],
    });
  });
});
