// VS Code has never been run, so these follow its documentation and the source of its chat extension.
const common = {
  timestamp: "2026-01-01T00:00:00.000Z",
  session_id: "s1",
  transcript_path: "/home/user/.config/Code/User/workspaceStorage/1/GitHub.copilot-chat/transcripts/s1.jsonl",
  cwd: "/home/user/project",
};
const filePath = "/home/user/project/notes.txt";
const tool = (hook_event_name, tool_name, tool_input, fields = {}) => ({
  ...{ ...common, hook_event_name, tool_name, tool_input, tool_use_id: "call-1" },
  ...fields,
});
const shell = { command: "echo hello", explanation: "Greet", isBackground: false };
const edit = { filePath, oldString: "a", newString: "b" };

export const VSCODE_EVENTS = {
  "PreToolUse-run_in_terminal": tool("PreToolUse", "run_in_terminal", shell),
  "PreToolUse-read_file": tool("PreToolUse", "read_file", { filePath, startLine: 1, endLine: 9 }),
  "PreToolUse-create_file": tool("PreToolUse", "create_file", { filePath, content: "hello" }),
  "PreToolUse-multi_replace": tool("PreToolUse", "multi_replace_string_in_file", { replacements: [edit, edit] }),
  "PreToolUse-apply_patch": tool("PreToolUse", "apply_patch", {
    input: `*** Begin Patch\n*** Add File: ${filePath}\n+hello\n*** End Patch`,
  }),
  "PostToolUse-run_in_terminal": tool("PostToolUse", "run_in_terminal", shell, { tool_response: "hello" }),
  "PostToolUse-replace": tool("PostToolUse", "replace_string_in_file", edit, { tool_response: "Edited" }),
  UserPromptSubmit: { ...common, hook_event_name: "UserPromptSubmit", prompt: "hello" },
  SessionStart: {
    timestamp: common.timestamp,
    cwd: common.cwd,
    sessionId: "s1",
    hookEventName: "SessionStart",
    source: "new",
  },
  Stop: { ...common, hook_event_name: "Stop", stop_hook_active: false },
};
