// Remembers the calls that were blocked, so that one which ran all the same is noticed.

import { join } from "node:path";
import { lstat } from "../../base/system/files.ts";
import { sha256 } from "../../base/system/sha256.ts";
import type { AgentEvent } from "../event/event.ts";
import type { Decision } from "../event/verdict.ts";
import type { Host } from "../hosts/protocol/host.ts";
import type { SessionFiles } from "../workspace/session-files.ts";

/** Notes what became of a call. `decision` is missing if no hook was concerned. */
export function rememberDecision(event: AgentEvent, decision: Decision | undefined, files: SessionFiles): void {
  if (event.hook_event_name !== "PreToolUse" || !event.session_id) return;
  const name = noteName(event);
  const before = readNote(name, files);
  // Without ids, the result of an identical call that is still running could be taken for that of the blocked one.
  if (decision === "block") files.write(name, before === "running" ? before : "blocked");
  else if (before || (decision && !event.tool_use_id)) files.write(name, "running");
}

/** Whether an event reports the result of a call that was blocked. */
export function wasBlocked(event: AgentEvent, files: SessionFiles, { guestOnly }: Host): boolean {
  // Cursor reports a denied call as a failure. To the agents with a registration, a failure is a tool that ran.
  const ran = event.hook_event_name === "PostToolUse" || (event.hook_event_name === "PostToolUseFailure" && !guestOnly);
  if (!ran || !event.session_id) return false;
  const name = noteName(event);
  const note = readNote(name, files);
  if (note) files.remove(name);
  return note === "blocked";
}

function noteName({ tool_name, tool_use_id, tool_input }: AgentEvent): string {
  return `call-${sha256(JSON.stringify([tool_name, tool_use_id || tool_input])).slice(0, 32)}`;
}

function readNote(name: string, files: SessionFiles): string | undefined {
  return lstat(join(files.folder, name)) && files.read(name);
}
