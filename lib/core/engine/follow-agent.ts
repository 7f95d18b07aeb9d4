import { resolve } from "node:path";
import { isRecord } from "../../base/json.ts";
import { realPath } from "../../base/system/files.ts";
import type { EventContext } from "../config/context.ts";
import type { AgentEvent } from "../event/event.ts";
import type { Call } from "../hosts/protocol/host.ts";
import { locate, openCheckouts, workingFolderOf } from "../workspace/checkouts.ts";
import type { Locations } from "../workspace/locations.ts";
import { withWorktrees } from "../workspace/worktrees.ts";

/** Lets hooks and their rules follow the agent into a worktree of the session's repository. */
export function followAgent({ event, views }: Call, context: EventContext): EventContext {
  const cwd = resolve(context.locations.workspace, event.cwd ?? "");
  const files = views.flatMap((view) => filesNamedBy(view.event));
  return { ...context, locations: withWorktrees(context.locations, cwd, files) };
}

/** The checkout that an event is about: the one holding the file that it names, or else the agent's current one. */
export function checkoutOf(event: AgentEvent, locations: Locations): string {
  const { workspace, worktrees = [] } = locations;
  const [file] = worktrees.length > 0 ? filesNamedBy(event) : [];
  const real = file && realPath(resolve(workspace, event.cwd ?? "", file));
  return (real && locate(real, openCheckouts(locations))?.checkout) || workingFolderOf(locations);
}

function filesNamedBy(event: AgentEvent): string[] {
  const calls: unknown[] = Array.isArray(event.tool_calls) ? event.tool_calls : [event];
  const inputs = calls.map((call) => (isRecord(call) ? call.tool_input : undefined)).filter(isRecord);
  return inputs.map((input) => input.file_path ?? input.notebook_path).filter((path) => typeof path === "string");
}
