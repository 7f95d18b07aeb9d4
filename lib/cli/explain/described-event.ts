import { resolve } from "node:path";
import { attempt, UsageError } from "../../base/errors.ts";
import { isRecord } from "../../base/json.ts";
import { rulesFor } from "../../core/event/events.ts";

/** An event as a person describes it on the command line. */
export interface Description {
  readonly event?: string;
  readonly tool?: string;
  readonly command?: string;
  readonly file?: string;
  /** The tool's input, as JSON. */
  readonly input?: string;
  /** The value of the field that this event's matchers test. */
  readonly value?: string;
}

/** Builds the payload, in Claude Code's shape, that a description stands for. */
export function describedEvent(description: Description, cwd: string): Record<string, unknown> {
  const { event = "PreToolUse", command, file, input, value } = description;
  const field = rulesFor(event).matcherField;
  const implied = command !== undefined ? "Bash" : file !== undefined ? "Edit" : undefined;
  const tool = description.tool ?? (field === "tool_name" ? (value ?? implied) : undefined);
  if (field === "tool_name" && !tool) throw new UsageError(`${event} is about a tool. Add, for example: --tool Bash`);

  const path = file === undefined ? {} : { file_path: resolve(cwd, file) };
  const toolInput = { ...parseInput(input ?? "{}"), ...(command === undefined ? {} : { command }), ...path };
  return {
    hook_event_name: event,
    cwd,
    ...(field && value !== undefined ? { [field]: value } : {}),
    ...(tool ? { tool_name: tool, tool_input: toolInput } : path),
  };
}

function parseInput(text: string): Record<string, unknown> {
  const input = attempt(() => JSON.parse(text));
  if (isRecord(input)) return input;
  throw new UsageError(`--input must be a JSON object, such as '{"url":"https://example.com"}'`);
}
