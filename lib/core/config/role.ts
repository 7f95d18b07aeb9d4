import { type Grants, joinNetworks } from "./grants.ts";
import { grantsOf, type HookEntry, isGuard } from "./handler.ts";

/** A check is a command that decides on no call and has no grants. The project's code is its input, not its own. */
export type Role = "guard" | "check" | "other";

export function roleOf({ event, handler }: Pick<HookEntry, "event" | "handler">): Role {
  if (isGuard({ event, handler }) || handler.canApprove) return "guard";
  const isPlugin = handler.type === "plugin" && handler.path !== undefined;
  return isPlugin || handler.sandbox === "off" || addsReach(grantsOf(handler)) ? "other" : "check";
}

/** Whether a command with these grants can do anything that one without them cannot. */
function addsReach({ workspace, read, write, env, network, git, envFile }: Grants): boolean {
  const opensList = [read, write, env].some((list) => list?.length);
  return (
    opensList || workspace === "full" || git === "write" || envFile === true || joinNetworks(network, false) !== false
  );
}
