import type { HookEntry } from "../config/handler.ts";
import { nameOf } from "../config/handler.ts";
import type { FileOfHook, HookSurroundings, ResolvedHook } from "../config/resolved-hook.ts";
import { resolveHook } from "../config/resolved-hook.ts";
import { SCOPES } from "../config/scopes.ts";
import { choicesInForce, withPersonalGrants } from "./choices.ts";
import { packSwitchKey, readSwitches, stateOfSwitch } from "./switches.ts";

/** A file's hooks as they are for this user: with the grants that they have added, and their switches. */
export function resolveHooks(
  entries: readonly HookEntry[],
  source: FileOfHook,
  surroundings: HookSurroundings,
): ResolvedHook[] {
  if (entries.length === 0) return [];
  const { scope } = source;
  const { locations } = surroundings;
  const switches = readSwitches(locations);
  // A grant to the user's own hook is written into their file, and none can be given to the organisation's.
  const choices = SCOPES[scope].needsApproval ? choicesInForce(scope, locations) : {};
  return entries.map((entry) => {
    const { handler } = entry;
    const hook = resolveHook({ ...entry, handler: withPersonalGrants(handler, choices) }, source, surroundings);
    const state = stateOfSwitch(handler, scope, switches, locations);
    if (state === "on") return hook;
    const isWholePack = state === "disabled" && switches.hooks[packSwitchKey(handler, scope, locations)] === false;
    const name = (isWholePack && handler.pack?.name) || nameOf(handler);
    return { ...hook, off: { by: state === "off" ? "its entry" : "you", name } };
  });
}
