import { entryOf } from "../../../base/entry-of.ts";
import { inClaudesNames, inOwnNames } from "../gemini/importing.ts";
import type { ImportRules } from "../protocol/import-rules.ts";
import { words } from "../protocol/profile.ts";
import { DROID_TOOLS } from "./adapter.ts";

/** The words that Droid sends and hooks do not see. "Task" is left out, since it is also an ordinary word. */
const RENAMED: Readonly<Record<string, readonly string[]>> = {
  Execute: ["Bash"],
  Create: ["Write"],
  ApplyPatch: ["Edit", "Write"],
  FetchUrl: ["WebFetch"],
  old_str: ["old_string"],
  new_str: ["new_string"],
};

export const DROID_IMPORTING: ImportRules = {
  ignoredFields: ["if", "args", "async", "onFailure"],
  blockingFields: { commandRegex: 'hookcage has no "commandRegex"; test the command in the hook itself' },
  higherExitCodesBlock: true,
  otherProjectVariable: "DROID_PROJECT_DIR",
  eventVariables: words(
    "session_id transcript_path cwd permission_mode hook_event_name tool_name tool_response prompt",
  ),
  // Droid reads a matcher only at these three events.
  matcher: (matcher, event) =>
    /ToolUse$|^SessionStart$/.test(event)
      ? inClaudesNames(matcher, event, (name) => entryOf(DROID_TOOLS, name)?.name)
      : "",
  nativeMatcher: (matcher) =>
    inOwnNames(matcher, DROID_TOOLS)
      .replace(/\bmcp__([\w-]+?|\.[*+])__/g, "$1___")
      .replace(/\bmcp__(?=\.\*|$)/g, ".*___"),
  namesFor: (word) => entryOf(RENAMED, word),
};
