import { describe, expect, test } from "bun:test";
import { NAMEABLE_HOSTS } from "../../../lib/core/hosts/index.ts";
import { bash, command, on, world } from "../../support/world.ts";
import { captured, install, recorder, says, watch } from "./support.ts";

const refuse = command("echo no >&2; exit 2");

async function send(w, host, payload, { args = [], env } = {}) {
  const stdin = typeof payload === "string" ? captured(host, payload, w.workspace) : payload;
  const result = await w.cli(["run", "--host", host, ...args], { stdin, env });
  return { ...result, answer: result.stdout ? JSON.parse(result.stdout) : undefined };
}

function having(hooks) {
  const w = world();
  w.userHooks(hooks);
  return w;
}

test("without a host, a hook gets the event unchanged", async () => {
  const w = having(on("PreToolUse", recorder()));
  const seen = watch(w);
  await w.run(bash());
  expect(seen()).toEqual([w.event(bash())]);
});

describe("claude", () => {
  test.each(["TaskCreated", "TaskCompleted", "PreCompact", "ConfigChange", "Elicitation"])(
    "%s blocks by exit 2",
    async (event) => {
      expect(await send(having(on(event, refuse)), "claude", event)).toMatchObject({ exitCode: 2, stderr: "no\n" });
      expect(await send(having(on(event, command("true"))), "claude", event)).toMatchObject({
        exitCode: 0,
        stdout: "",
      });
    },
  );

  test("a blocked elicitation is declined", async () => {
    const { answer } = await send(having(on("Elicitation", refuse)), "claude", "Elicitation");
    expect(answer.hookSpecificOutput).toEqual({ hookEventName: "Elicitation", action: "decline" });
  });

  test("PermissionRequest, where exit 2 is ignored, is denied in JSON", async () => {
    const { answer, exitCode } = await send(
      having(on("PermissionRequest", refuse)),
      "claude",
      "PermissionRequest-Bash",
    );
    expect(exitCode).toBe(0);
    expect(answer.hookSpecificOutput.decision).toMatchObject({ behavior: "deny", message: "no" });
  });

  test.each(["PreToolUse", "PreSkillShellCommand"])("a %s guard stops a skill's inline command", async (event) => {
    const { answer } = await send(having(on(event, refuse, "Bash")), "claude", "PreSkillShellCommand-Bash");
    expect(answer.hookSpecificOutput).toMatchObject({
      hookEventName: "PreSkillShellCommand",
      permissionDecision: "deny",
    });
  });

  test("the user hears of hooks on an event that hookcage does not subscribe to", async () => {
    const { answer } = await send(having(on("WorktreeCreate", refuse)), "claude", "SessionStart");
    expect(answer.systemMessage).toContain("WorktreeCreate hooks");
  });
});

describe("Claude Code's registration", () => {
  const fromCopilot = (w) =>
    send(w, "claude", captured("copilot", "PreToolUse-Write", w.workspace), { env: { COPILOT_CLI: "1" } });

  test("called by Copilot, translates its payload", async () => {
    const w = having(on("PreToolUse", { ...refuse, if: "Write(notes.txt)" }));
    expect((await fromCopilot(w)).answer.hookSpecificOutput.permissionDecision).toBe("deny");
    expect(w.audit()).toMatchObject([{ host: "copilot" }]);
  });

  test("called by Copilot, leaves the hooks to Copilot's own registration", async () => {
    const w = having(on("PreToolUse", refuse));
    await install(w, "copilot");
    expect(await fromCopilot(w)).toMatchObject({ stdout: "", exitCode: 0 });
    expect(w.audit()).toBeEmpty();
  });

  test("is not silenced by variables that a repository sets", async () => {
    const w = having(on("PreToolUse", refuse));
    await install(w, "copilot");
    const env = { COPILOT_CLI: "1", COPILOT_PROJECT_DIR: "/", CURSOR_VERSION: "1", CLAUDECODE: "" };
    expect((await send(w, "claude", "PreToolUse-Bash", { env })).answer.decision).toBe("block");
    expect(w.audit()).toMatchObject([{ host: "claude" }]);
  });

  test("called by Cursor, answers in its terms", async () => {
    const w = having(on("PreToolUse", refuse, "Bash"));
    const payload = {
      ...bash(),
      hook_event_name: "preToolUse",
      tool_name: "Shell",
      cursor_version: "3",
      conversation_id: "c",
    };
    expect(await send(w, "claude", payload, { args: ["--event", "PreToolUse"] })).toMatchObject({
      exitCode: 2,
      answer: { permission: "deny", agent_message: "no" },
    });
  });
});

describe("codex", () => {
  const patching = (w, ...lines) => ({
    ...captured("codex", "PreToolUse-apply_patch", w.workspace),
    tool_input: { command: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") },
  });

  test.each(["Edit", "Write", "Edit|Write", "apply_patch"])(
    "a hook on %s runs once for each file of a patch",
    async (matcher) => {
      const w = having(on("PreToolUse", recorder(), matcher));
      const seen = watch(w);
      await send(
        w,
        "codex",
        patching(w, "*** Add File: a", "+1", "*** Update File: b", "-2", "+3", "*** Delete File: c"),
      );
      const uses = seen().map(({ tool_name, tool_input }) => ({ tool_name, ...tool_input }));
      expect(uses.sort((x, y) => x.file_path.localeCompare(y.file_path))).toEqual([
        { tool_name: "Write", file_path: w.path("a"), content: "1\n" },
        { tool_name: "Edit", file_path: w.path("b"), old_string: "2", new_string: "3" },
        { tool_name: "Edit", file_path: w.path("c"), old_string: "", new_string: "", deleted: true },
      ]);
    },
  );

  test("a patch that cannot be read is blocked", async () => {
    const w = world();
    expect((await send(w, "codex", patching(w, "*** Rename File: a"))).answer.reason).toContain("cannot be checked");
  });

  test("a rewrite of a patch is dropped aloud, and guards judge the original", async () => {
    const rewrite = says({ hookSpecificOutput: { updatedInput: { file_path: "/other" } } }, { canApprove: true });
    const w = having(on("PreToolUse", [rewrite, { ...refuse, if: "Edit(.env)" }]));
    expect((await send(w, "codex", patching(w, "*** Add File: .env", "+1"))).answer.reason).toBe("no");
    expect((await send(w, "codex", patching(w, "*** Add File: a", "+1"))).answer).toEqual({
      systemMessage: expect.stringContaining("rewrite was ignored"),
    });
  });

  test("a call's working folder does not move the workspace", async () => {
    const w = world();
    w.repoHooks(on("PreToolUse", refuse));
    await w.trust();
    const payload = { ...captured("codex", "PreToolUse-Bash"), cwd: w.home };
    expect((await send(w, "codex", payload)).answer.reason).toBe("no");
  });

  test("the end of a turn is left out before a tool, where it would void the denial", async () => {
    const w = having(on("PreToolUse", says({ continue: false, stopReason: "no" })));
    expect(Object.keys((await send(w, "codex", "PreToolUse-Bash")).answer)).toEqual([
      "decision",
      "reason",
      "hookSpecificOutput",
    ]);
  });
});

describe("gemini", () => {
  const viewsOf = (name, changes = {}) =>
    NAMEABLE_HOSTS.gemini.normalise({ ...captured("gemini", name), ...changes }).views;

  test.each([
    ["@.env", ".env"],
    ["%2Eenv", ".env"],
    [".e\0nv", ".env"],
    ["100%", "100%"],
  ])("the path %j means %s", (file_path, meant) => {
    const [{ event }] = viewsOf("BeforeTool-write_file", { tool_input: { file_path, content: "" } });
    expect(event.tool_input.file_path).toBe(`/home/user/project/${meant}`);
  });

  test("a fetch is shown once for each address in its prompt", () => {
    const tool_input = { prompt: "Compare https://a.example/x with http://b.example" };
    const views = viewsOf("BeforeTool-read_file", { tool_name: "web_fetch", tool_input });
    expect(views.map(({ event }) => event.tool_input.url)).toEqual(["https://a.example/x", "http://b.example"]);
  });

  test("a command's folder is the event's cwd", () => {
    const [{ event }] = viewsOf("BeforeTool-run_shell_command", { tool_input: { command: "ls", dir_path: "src" } });
    expect(event.cwd).toBe("/home/user/project/src");
  });

  test("a notification matches by Claude Code's name", () => {
    expect(viewsOf("Notification-ToolPermission")[0].event.notification_type).toBe("permission_prompt");
  });
});

describe("copilot", () => {
  test("a file_path that the model adds cannot stand in for the real path", () => {
    const payload = { ...captured("copilot", "PreToolUse-Read"), tool_input: { path: "/real", file_path: "/decoy" } };
    expect(NAMEABLE_HOSTS.copilot.normalise(payload).event.tool_input).toEqual({ file_path: "/real" });
  });

  test("a search is shown once for each of its paths, and refused when there are too many", () => {
    const search = (paths) =>
      NAMEABLE_HOSTS.copilot.normalise({ ...bash(), tool_name: "Grep", tool_input: { paths } }).views;
    expect(search(["a", ".env"]).map(({ event }) => event.tool_input)).toEqual([{ path: "a" }, { path: ".env" }]);
    expect(() => search(Array(101).fill("a"))).toThrow("more than 100");
  });

  test("a rewrite goes back in Copilot's own field names", async () => {
    const updatedInput = { file_path: "/a", content: "b" };
    const w = having(on("PreToolUse", says({ hookSpecificOutput: { updatedInput } }, { canApprove: true })));
    const { answer } = await send(w, "copilot", "PreToolUse-Write");
    expect(answer.hookSpecificOutput.updatedInput).toEqual({ path: "/a", file_text: "b" });
  });
});
