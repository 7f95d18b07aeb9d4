import { entryOf } from "../../../base/entry-of.ts";
import { isRecord } from "../../../base/json.ts";
import { plain } from "../plain/adapter.ts";
import type { Obeys } from "../protocol/abilities.ts";
import { abilitiesAt } from "../protocol/abilities.ts";
import type { Host } from "../protocol/host.ts";
import { callOf, eventFrom, type Tool } from "../protocol/translate.ts";

const WEB_TOOLS: Readonly<Record<string, Tool>> = {
  salaam_web_search: { name: "WebSearch" },
  salaam_web_fetch: { name: "WebFetch" },
};

const FILE_FIELDS = { path: "file_path" };
const EDIT_FIELDS = ["content", "old_string", "new_string", "edits", "patch", "diff"];
const VERB_FIELDS = ["action", "operation", "op", "kind", "type"];

const OBEYS: Obeys = { block: ["PreToolUse", "UserPromptSubmit"], context: ["UserPromptSubmit", "SessionStart"] };

export const salaam: Host = {
  name: "salaam",
  findsRegistration: `hookcage=\${SALAAM_HOOKS_FILE:-$HOME/.config/salaam/hooks.json}`,
  projectVariable: "SALAAM_PROJECT_DIR",
  dropsChangedHooks: true,
  passesBrokenGuards: true,
  projectFolder: (environment) => environment.SALAAM_PROJECT_DIR || undefined,
  eventName: (native) => native,
  abilities: (event) => ({ ...abilitiesAt(event, OBEYS), ask: "ignore" }),

  normalise(payload, registeredEvent) {
    const event = eventFrom("salaam", payload, { hook_event_name: payload.hook_event_name || registeredEvent });
    const { tool_name, tool_input } = event;
    if (tool_name !== "salaam_local") return callOf(event, entryOf(WEB_TOOLS, tool_name));
    return callOf(event, localTool(isRecord(tool_input) ? tool_input : {}));
  },
  answer: plain.answer,
};

/** `salaam_local` runs commands, edits and reads. An ambiguous call matches the hooks for all three. */
function localTool(input: Record<string, unknown>): Tool {
  const verb = VERB_FIELDS.map((field) => input[field]).find((value) => typeof value === "string");
  const hasPath = "path" in input || "file_path" in input;
  const runs = "command" in input;
  const edits = verb === "edit" || verb === "write" || EDIT_FIELDS.some((field) => field in input);
  const reads =
    verb === "read" || (hasPath && !verb && Object.keys(input).every((key) => /path$|^offset$|^limit$/.test(key)));

  if (runs && !edits && !reads) return { name: "Bash" };
  if (reads && !runs && !edits) return { name: "Read", fields: FILE_FIELDS };
  const name = runs ? "Bash" : "content" in input ? "Write" : "Edit";
  const aliases = edits && !runs && !reads ? ["Edit", "Write"] : ["Bash", "Edit", "Write", "Read"];
  return { name, aliases, fields: FILE_FIELDS };
}
