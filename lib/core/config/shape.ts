// Diagnostics for parts of a hook file that are in the wrong place.
import { isRecord } from "../../base/json.ts";
import { type Diagnostic, error, snippet } from "./diagnostic.ts";

const EXAMPLE_HANDLER = { type: "command", command: "./check.sh" };

export function misnestedInFile(message: string): Diagnostic {
  const example = { hooks: { PreToolUse: [{ matcher: "Bash", hooks: [EXAMPLE_HANDLER] }] } };
  return error("misnested", message, `Nest it as in: ${snippet(example)}`);
}

/** For a `value` that stands where a group, or a list of groups, should. */
export function misnestedInEvent(message: string, value: unknown): Diagnostic {
  const fields = isRecord(value) ? value : {};
  if (Array.isArray(fields.hooks)) return error("misnested", message, "Put the group in a list: [ ... ].");
  const example = snippet({ matcher: fields.matcher, hooks: [handlerMeantBy(value)] });
  const fix =
    example.length > 250
      ? 'Move every field but "matcher" into a handler: { "matcher": ..., "hooks": [{ "type": "command", ... }] }.'
      : `Each event takes a list of groups, such as: ${example}`;
  return error("misnested", message, fix);
}

export function notAHandler(value: unknown): Diagnostic {
  const message = 'expected a handler such as { "type": "command", "command": "..." }';
  return error("misnested", message, `Write ${snippet(handlerMeantBy(value))}.`);
}

export function repeatedKey(name: string): Diagnostic {
  return error("duplicate-key", `"${name}" appears more than once`, "Merge the two into one.");
}

/** The handler that someone meant by a bare string, or by an entry with no group around it. */
function handlerMeantBy(value: unknown): object {
  if (typeof value === "string" && value.length < 200) return { type: "command", command: value };
  if (!isRecord(value) || !("type" in value || "command" in value)) return EXAMPLE_HANDLER;
  const { matcher: _matcher, ...fields } = value;
  return { type: "command", ...fields };
}
