import type { Environment } from "../../base/system/environment.ts";
import { claude } from "./claude/adapter.ts";
import { AGENTS } from "./index.ts";
import type { Host } from "./protocol/host.ts";

/**
 * The host that is really calling: some agents also run the hooks in Claude Code's settings. The payload must
 * say so, because a repository can set any variable, and an answer in the wrong form lets a blocked call run.
 */
export function callerOf(registered: Host, payload: Record<string, unknown>, environment: Environment): Host {
  if (registered !== claude) return registered;
  return AGENTS.findLast(({ host }) => host.isCallingAsClaude?.(payload, environment))?.host ?? claude;
}
