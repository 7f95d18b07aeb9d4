import type { Environment } from "../../base/system/environment.ts";
import { claude } from "./claude/adapter.ts";
import { copilot } from "./copilot/adapter.ts";
import { cursor } from "./cursor/adapter.ts";
import type { Host } from "./protocol/host.ts";

/**
 * The host that is really calling: Copilot and Cursor also run the hooks in Claude Code's settings. The payload must
 * say so, because a repository can set any variable, and an answer in the wrong dialect lets a blocked call run.
 */
export function callerOf(registered: Host, payload: Record<string, unknown>, environment: Environment): Host {
  if (registered !== claude) return registered;
  if (typeof payload.cursor_version === "string") return cursor;
  // Claude Code could well add a timestamp one day, so that alone is not enough either.
  return "timestamp" in payload && environment.COPILOT_CLI === "1" ? copilot : claude;
}
