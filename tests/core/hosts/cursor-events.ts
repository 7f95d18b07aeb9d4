// Cursor's client has never been run, so these follow its documentation. Each is named as the registration names it.
const common = { conversation_id: "c1", generation_id: "g1", cursor_version: "3.0.0", cwd: "/home/user/project" };
const shell = { tool_name: "Shell", tool_input: { command: "echo hello" } };
const write = { tool_name: "Write", tool_input: { path: "notes.txt", content: "hello" } };

export const CURSOR_EVENTS = {
  "PreToolUse-Shell": { ...common, hook_event_name: "preToolUse", ...shell },
  "PreToolUse-Read": { ...common, hook_event_name: "preToolUse", tool_name: "Read", tool_input: { path: "notes.txt" } },
  "PostToolUse-Write": { ...common, hook_event_name: "postToolUse", ...write },
  UserPromptSubmit: { ...common, hook_event_name: "beforeSubmitPrompt", prompt: "hello" },
  SessionStart: { ...common, hook_event_name: "sessionStart" },
  Stop: { ...common, hook_event_name: "stop", loop_count: 0 },
};
