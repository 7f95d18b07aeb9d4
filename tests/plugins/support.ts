import { on, world } from "../support/world.ts";

export const BACKENDS = ["landlock", "bwrap"];

export const builtin = (name, options = undefined, fields = {}) => ({ type: "plugin", name, options, ...fields });

/** A world in which one handler is ready to run, from the user's file or from a trusted repository's. */
export async function worldWith(event, handler, { scope = "user", backend = undefined, ...rest } = {}) {
  const made = world({ sandbox: backend && { backend }, ...rest });
  if (scope === "user") made.userHooks(on(event, handler));
  else {
    made.repoHooks(on(event, handler));
    await made.trust();
  }
  return made;
}

/** Calls a guard as hookcage would, and names its decision. Nothing in the event is ever executed. */
export async function decisionOf(hook, event, { workspace, home }, options = {}) {
  const verdict = await hook({ cwd: workspace, ...event }, { options, workspace, home, scope: "user" });
  return verdict?.decision ?? verdict?.hookSpecificOutput.permissionDecision ?? "continue";
}
