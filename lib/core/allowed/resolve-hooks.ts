import type { HookEntry } from "../config/handler.ts";
import { nameOf } from "../config/handler.ts";
import type { FileOfHook, HookSurroundings, ResolvedHook } from "../config/resolved-hook.ts";
import { resolveHook } from "../config/resolved-hook.ts";
import { SCOPES } from "../config/scopes.ts";
import { choicesInForce, withPersonalGrants } from "./choices.ts";
import { packSwitchKey, readSwitches, stateOfSwitch } from "./switches.ts";

/** Resolves a file's hooks, applying this user's personal grants and on/off switches. */
export function resolveHooks(
  entries: readonly HookEntry[],
  source: FileOfHook,
  surroundings: HookSurroundings,
): ResolvedHook[] {
  if (entries.length === 0) return [];
  const { scope } = source;
  const { locations } = surroundings;
  const switches = readSwitches(locations);
  // Grants to the user's own hooks are written into the user file, and the organisation's hooks cannot be given any.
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
