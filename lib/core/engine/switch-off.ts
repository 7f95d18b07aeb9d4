import { quote } from "../../base/shell/quote.ts";
import type { Switches } from "../allowed/switches.ts";
import { packSwitchKey, pausedUntil, stateOfSwitch } from "../allowed/switches.ts";
import { nameOf } from "../config/handler.ts";
import { SCOPES } from "../config/scopes.ts";
import type { Locations } from "../workspace/locations.ts";
import type { PlannedFile, PlannedHook } from "./planned.ts";

/** Takes out of a file the hooks that are off, disabled or paused. None of those holds a call. */
export function switchOff(file: PlannedFile, switches: Switches, locations: Locations): PlannedFile {
  const { scope } = file.source;
  const until = SCOPES[scope].overrulesUser ? undefined : pausedUntil(switches);
  const hooks = file.hooks.map((planned): PlannedHook => {
    const { handler } = planned.hook;
    const state = stateOfSwitch(handler, scope, switches, locations);
    if (state === "on")
      return until ? { ...planned, action: "skip", cause: `You have paused your hooks until ${until}.` } : planned;
    const isWholePack = state === "disabled" && switches.hooks[packSwitchKey(handler, scope, locations)] === false;
    const name = (isWholePack && handler.pack?.name) || nameOf(handler);
    const undo = `To switch it on, run: hookcage enable ${quote(name)}`;
    if (state === "off") return { ...planned, action: "off", cause: `It has "enabled": false. ${undo}` };
    return { ...planned, action: "skip", disabled: true, cause: `You have disabled ${name}. ${undo}` };
  });
  return until ? { source: file.source, trust: file.trust, hooks, pausedUntil: until } : { ...file, hooks };
}
