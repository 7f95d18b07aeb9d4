import type { Environment } from "../../base/system/environment.ts";
import { AGENTS } from "./index.ts";
import type { Host } from "./protocol/host.ts";

/**
 * The host that is really calling. Some agents also run the hooks in another agent's settings, and people copy hooks from
 * one agent to the next. The payload must identify the caller: a repository can set any variable, and an answer in the
 * wrong format lets a blocked call run.
 */
export function callerOf(registered: Host, payload: Record<string, unknown>, environment: Environment): Host {
  if (registered.name === null) return registered;
  const mayCall = ({ runsHooksOf }: Host): boolean => runsHooksOf?.includes(registered.name) ?? true;
  return AGENTS.findLast(({ host }) => mayCall(host) && host.isCalling?.(payload, environment))?.host ?? registered;
}
