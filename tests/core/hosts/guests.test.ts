// Agents that call another's registration. No command in here is ever run.
import { describe, expect, test } from "bun:test";
import { callerOf } from "../../../lib/core/hosts/caller.ts";
import { NAMEABLE_HOSTS } from "../../../lib/core/hosts/index.ts";
import { builtin } from "../../plugins/support.ts";
import { command, on, world } from "../../support/world.ts";
import { captured, capturedFrom, says } from "./support.ts";

test.each(["claude", "copilot"])("a call to %s's registration is told from VS Code's by the payload alone", (name) => {
  const callers = (host) =>
    new Set(capturedFrom(host).map((it) => callerOf(NAMEABLE_HOSTS[name], captured(host, it), {}).name));
  expect([callers(name), callers("vscode")]).toEqual([new Set([name]), new Set(["vscode"])]);
});

const CAPTURED = Object.keys(NAMEABLE_HOSTS).filter((name) => name !== "salaam");

test.each(CAPTURED)("%s is never taken for another agent, even when started from within Copilot CLI", (name) => {
  const callers = capturedFrom(name).map((it) =>
    callerOf(NAMEABLE_HOSTS[name], captured(name, it), { COPILOT_CLI: "1" }),
  );
  expect(new Set(callers)).toEqual(new Set([NAMEABLE_HOSTS[name]]));
});

describe("a registration that another agent calls", () => {
  const shellCall = (host) =>
    capturedFrom(host).find((it) => /^(PreToolUse|BeforeTool)-(bash|run_shell_command|Execute)$/i.test(it));
  async function answerTo(stdin, registration = "claude", matcher = "Bash") {
    const w = world();
    w.userHooks(on("PreToolUse", builtin("guard"), matcher));
    const args = ["run", "--host", registration, "--event", registration === "gemini" ? "BeforeTool" : "PreToolUse"];
    return (await w.cli(args, { stdin: { ...stdin, cwd: w.workspace } })).stdout;
  }
  const running = (payload, command) => ({ ...payload, tool_input: { command } });

  test.each(CAPTURED)("of %s guards the shell calls of every agent", async (registration) => {
    for (const caller of CAPTURED) {
      const payload = captured(caller, shellCall(caller));
      expect([caller, await answerTo(running(payload, "git push -f"), registration)]).toEqual([
        caller,
        expect.stringMatching(/"(block|deny)"/),
      ]);
      expect(await answerTo(running(payload, "git push"), registration)).toBe("");
    }
  });

  test.each(["Bash", ""])("shows a guard on %j the command of a tool that it does not know", async (matcher) => {
    const call = { hook_event_name: "PreToolUse", tool_name: "launch-process" };
    expect(await answerTo(running(call, "git push -f"), "claude", matcher)).toContain('"deny"');
    for (const harmless of ["git push", "print size(1)"])
      expect(await answerTo(running(call, harmless), "claude", matcher)).toBe("");
    expect(await answerTo(running({ ...call, tool_name: "mcp__notes__add" }, "git push -f"), "claude", matcher)).toBe(
      "",
    );
  });

  test("stops a call whose event it does not know", async () => {
    const call = running({ hook_event_name: "pre_run_command", tool_name: "shell" }, "ls");
    expect(await answerTo(call)).toContain("not the PreToolUse of an agent that hookcage knows");
    expect(await answerTo({ ...call, hook_event_name: "PreToolUse" })).toBe("");
  });
});

describe.each(["claude", "copilot"])("VS Code, through %s's registration", (registration) => {
  const patch = (file) => `*** Begin Patch\n*** Delete File: ${file}\n*** End Patch`;
  test.each([
    ["run_in_terminal", (command) => ({ command }), "git push -f", "git push"],
    ["send_to_terminal", (command) => ({ command }), "cat .env", "cat a.txt"],
    ["create_and_run_task", (option) => ({ task: { command: "git", args: ["push", option] } }), "--force", "a; b"],
    ["read_file", (filePath) => ({ filePath, file_path: "a.txt" }), ".env", "a.txt"],
    ["create_file", (filePath) => ({ filePath, content: "" }), ".env", "a.txt"],
    ["insert_edit_into_file", (filePath) => ({ filePath, code: "" }), ".env", "a.txt"],
    ["multi_replace_string_in_file", (filePath) => ({ replacements: [{ filePath: "b" }, { filePath }] }), ".env", "a"],
    ["editFiles", (file) => ({ files: ["b", file] }), ".env", "a.txt"],
    ["apply_patch", (file) => ({ input: patch(file) }), ".env", "a.txt"],
    ["edit_notebook_file", (filePath) => ({ filePath }), ".env", "a.ipynb"],
    ["grep_search", (includePattern) => ({ query: "KEY", includePattern }), ".env", "*.ts"],
  ])("guard and protect judge %s", async (tool_name, inputFor, bad, good) => {
    const w = world();
    w.write(".env", "KEY=1");
    w.userHooks(on("PreToolUse", [builtin("guard"), builtin("protect")]));
    const answerTo = async (value) => {
      const event = captured("vscode", "PreToolUse-read_file", w.workspace);
      const stdin = { ...event, tool_name, tool_input: inputFor(value) };
      return (await w.cli(["run", "--host", registration, "--event", "PreToolUse"], { stdin })).stdout;
    };
    expect(JSON.parse(await answerTo(bad)).hookSpecificOutput.permissionDecision).toBe("deny");
    expect(await answerTo(good)).toBe("");
  });
});

describe("Cursor", () => {
  const send = (w, name, fields = {}) =>
    w.cli(["run", "--host", "claude", "--event", name.split("-")[0]], {
      stdin: { ...captured("cursor", name, w.workspace), ...fields },
    });

  test("a notice is no answer to a tool call, and comes with the next event", async () => {
    const w = world();
    w.userHooks(on("PreToolUse", command("echo broken >&2; exit 1")));
    expect(await send(w, "PreToolUse-Shell")).toEqual({ stdout: "", stderr: "", exitCode: 0 });
    const later = JSON.parse((await send(w, "UserPromptSubmit")).stdout);
    expect(later).toEqual({ continue: true, user_message: expect.stringContaining("broken") });
  });

  test("only an MCP tool's result can be replaced", async () => {
    const w = world();
    w.userHooks(on("PostToolUse", says({ hookSpecificOutput: { updatedToolOutput: { text: "masked" } } })));
    const answerTo = async (tool_name) =>
      JSON.parse((await send(w, "PostToolUse-Write", { tool_name, tool_output: '{"text":"secret"}' })).stdout);
    expect(await answerTo("MCP:demo:echo")).toEqual({ updated_mcp_tool_output: { text: "masked" } });
    expect(await answerTo("Write")).toEqual({ user_message: expect.stringContaining("the model got the original") });
  });
});
