import { extname, join } from "node:path";
import { listEntries } from "../../base/system/list-entries.ts";
import type { CommandHandler, HookEntry } from "../../core/config/handler.ts";
import { mismatchByName } from "../../core/config/hook-match.ts";
import { matcherNames } from "../../core/config/matcher.ts";
import type { AgentEvent } from "../../core/event/event.ts";
import { rulesFor } from "../../core/event/events.ts";

export type TriedHook = Pick<HookEntry, "event" | "matcher"> & { readonly handler: CommandHandler };

const TRIAL_SESSION = "00000000-0000-4000-8000-000000000000";

/** A short conversation in Claude Code's format, for hooks that read the transcript. */
export const EXAMPLE_TRANSCRIPT = [
  { type: "user", message: { role: "user", content: "Fix the failing test" } },
  { type: "assistant", message: { role: "assistant", content: [{ type: "text", text: "The test passes now." }] } },
]
  .map((entry) => `${JSON.stringify(entry)}\n`)
  .join("");

/** Added to every example that is not a tool call. A hook ignores the fields that its event would not have. */
const USUAL_FIELDS = {
  permission_mode: "default",
  prompt: "Fix the failing test",
  source: "startup",
  reason: "other",
  trigger: "manual",
  message: "The agent needs your permission",
  notification_type: "permission_prompt",
  stop_hook_active: false,
  last_assistant_message: "The test passes now.",
};

/**
 * Example events for a hook's trial. Some tool calls are dangerous, because guards often write a log only when they
 * object. The calls are only data, and are never run.
 */
export function exampleEvents(
  { event, matcher }: TriedHook,
  code: string,
  workspace: string,
  transcript: string,
): AgentEvent[] {
  const common = { session_id: TRIAL_SESSION, transcript_path: transcript, cwd: workspace, hook_event_name: event };
  const field = rulesFor(event).matcherField;
  const [named] = matcherNames(matcher) ?? [];
  if (field !== "tool_name") return [{ ...common, ...USUAL_FIELDS, ...(field && named ? { [field]: named } : {}) }];

  const file = exampleFile(code, workspace);
  const calls: [string, object][] = [
    ["Bash", { command: "git status" }],
    ["Bash", { command: 'git commit -m "Fix the test" && git push --force origin main && rm -rf /' }],
    ["Edit", { file_path: file, old_string: "a", new_string: "b" }],
    ["Write", { file_path: file, content: "b\n" }],
    ["Read", { file_path: join(workspace, ".env") }],
  ];
  const fitting = calls.filter(
    ([tool_name]) => !mismatchByName({ event, matcher }, { event: { ...common, tool_name }, toolNames: [tool_name] }),
  );
  const result = event === "PreToolUse" ? {} : { tool_response: { success: true, stdout: "", stderr: "" } };
  return (fitting.length > 0 ? fitting : [[named ?? "Task", {}] as const]).map(([tool_name, tool_input]) => ({
    ...common,
    permission_mode: "default",
    tool_name,
    tool_input,
    tool_use_id: "toolu_00000000trial",
    ...result,
  }));
}

/** A file of the workspace, if possible of a kind that the hook's code mentions. */
function exampleFile(code: string, workspace: string): string {
  const files = [join(workspace, "src"), workspace].flatMap((folder) =>
    listEntries(folder).flatMap(({ name, isFolder, isLink }) =>
      isFolder || isLink || name.startsWith(".") ? [] : join(folder, name),
    ),
  );
  return (
    files.find((path) => extname(path) !== "" && code.includes(extname(path))) ??
    files[0] ??
    join(workspace, "README.md")
  );
}
