import type { TextEntry, ToolOutcome, UsageEntry } from "../hosts/protocol/transcript-entry.ts";
import type { CommonFields } from "./event-types.ts";
import type { ToolCall } from "./tool-types.ts";

/** The cast keeps `deno check` from following the load into code that needs Bun's types. */
type Load = typeof require;

/** One thing that happened in a session. Testing `kind` narrows it, and then `tool_name` narrows `tool_input`. */
export type TranscriptEntry = TextEntry | UsageEntry | (ToolOutcome & ToolCall);

/**
 * The session so far, newest entry first, in one shape for every agent. The file is read only as far as you iterate.
 * There are no entries if the event names no transcript, or the file does not exist yet.
 * @throws on iteration, when the file cannot be read or the agent's format is unknown.
 *
 * @example
 * const asked = transcript(event).find((entry) => entry.kind === "prompt");
 */
export function transcript(
  event: Pick<CommonFields, "transcript_path" | "host_name" | "cwd">,
): Generator<TranscriptEntry, void> {
  return (require as Load)("../hosts/transcript.ts").entriesFor(event);
}
