import { HookcageError } from "../../../base/errors.ts";
import { isRecord } from "../../../base/json.ts";
import type { AgentEvent } from "../../event/event.ts";
import { EVENT_LIMIT } from "../../event/limit.ts";
import type { Call } from "./host.ts";
import { type FileChange, type PatchOptions, readPatch } from "./patch.ts";

/** Every file matches both Edit and Write, so that no file slips past a guard for only one of those tools. */
const TOOL_NAMES = ["apply_patch", "Edit", "Write"];

/** Shows an `apply_patch` call to hooks as one Write or Edit for each file that it touches. */
export function patchCall(event: AgentEvent, patch: unknown, options?: PatchOptions): Call {
  if (typeof patch !== "string") throw new HookcageError("the apply_patch call holds no patch");
  const changes = readPatch(patch, event.cwd ?? ".", options);
  // Every view carries the original patch, so the total size is quadratic. Drop the original if that is too large.
  const unwieldy = (changes.length - 1) * patch.length > EVENT_LIMIT;
  const shared =
    unwieldy && isRecord(event.host) ? { ...event, host: { ...event.host, tool_input: undefined } } : event;
  const toolNames = [...new Set([...TOOL_NAMES, event.tool_name ?? "Edit"])];
  const views = changes.map((change) => ({ event: { ...shared, ...toolUse(change) }, toolNames }));
  return { event, views, fixedInput: true };
}

function toolUse({ path, operation, before, after }: FileChange): Pick<AgentEvent, "tool_name" | "tool_input"> {
  if (operation === "add") {
    return { tool_name: "Write", tool_input: { file_path: path, content: [...after, ""].join("\n") } };
  }
  const edit = { file_path: path, old_string: before.join("\n"), new_string: after.join("\n") };
  return { tool_name: "Edit", tool_input: operation === "delete" ? { ...edit, deleted: true } : edit };
}
