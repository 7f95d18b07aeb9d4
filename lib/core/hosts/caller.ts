import type { Environment } from "../../base/system/environment.ts";
import { AGENTS } from "./index.ts";
import type { Host } from "./protocol/host.ts";

/**
 * The host that is really calling, since some agents also run the hooks in another agent's settings. The payload must
 * identify the caller: a repository can set any variable, and an answer in the wrong format lets a blocked call run.
 */
export function callerOf(registered: Host, payload: Record<string, unknown>, environment: Environment): Host {
  const guests = AGENTS.map(({ host }) => host).filter(({ runsHooksOf }) => runsHooksOf?.includes(registered.name));
  return guests.findLast(({ isCalling }) => isCalling?.(payload, environment)) ?? registered;
}
