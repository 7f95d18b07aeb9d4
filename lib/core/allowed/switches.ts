// What a person has switched off or on for themselves, with `disable`, `enable` and `pause`.

import * as v from "valibot";
import { recallJson } from "../../base/json.ts";
import { makePrivateFolder, tryReadText, writeAtomically } from "../../base/system/files.ts";
import { count } from "../../base/text/count.ts";
import type { Handler } from "../config/handler.ts";
import type { Scope } from "../config/scopes.ts";
import { SCOPES } from "../config/scopes.ts";
import { statePath } from "../state/layout.ts";
import type { Locations } from "../workspace/locations.ts";
import { ownerOf, programKey } from "./choices.ts";

const SwitchesSchema = v.object({
  v: v.literal(1),
  /** ISO 8601. */
  pausedUntil: v.optional(v.string()),
  /** Whether each hook is on, by its `switchKey` or `packSwitchKey`. */
  hooks: v.record(v.string(), v.boolean()),
});

export type Switches = v.InferOutput<typeof SwitchesSchema>;

const NONE: Switches = { v: 1, hooks: {} };

function fileFor({ stateFolder }: Locations): string {
  return statePath(stateFolder, "switches");
}

/** A damaged file switches nothing off. */
export function readSwitches(locations: Locations): Switches {
  const stored = recallJson(tryReadText(fileFor(locations)));
  return stored !== undefined && v.is(SwitchesSchema, stored) ? stored : NONE;
}

export function writeSwitches(locations: Locations, switches: Switches): void {
  makePrivateFolder(locations.stateFolder);
  writeAtomically(fileFor(locations), `${JSON.stringify(switches, null, 2)}\n`);
}

/** The key of a hook's switch. It uses the `id` if there is one, so that the switch survives a change of command. */
export function switchKey(handler: Handler, scope: Scope, locations: Locations): string {
  const name = handler.id === undefined ? programKey(handler) : JSON.stringify([handler.pack?.name, handler.id]);
  return `${ownerOf(scope, locations)} ${name}`;
}

/** The key of the switch for a whole pack, which also covers hooks that a later update adds. */
export function packSwitchKey({ pack }: Handler, scope: Scope, locations: Locations): string {
  return `${ownerOf(scope, locations)} ${JSON.stringify([pack?.name])}`;
}

/** When the current pause ends, or `undefined` if hooks are not paused. */
export function pausedUntil({ pausedUntil: end }: Switches): string | undefined {
  return end !== undefined && Date.parse(end) > Date.now() ? end : undefined;
}

/** Gives `off` if the hook's entry has `"enabled": false`, and `disabled` if this user switched the hook off. */
export function stateOfSwitch(
  handler: Handler,
  scope: Scope,
  switches: Switches,
  locations: Locations,
): "on" | "off" | "disabled" {
  const isPersonal = switches !== NONE && !SCOPES[scope].overrulesUser;
  const chosen = isPersonal ? switches.hooks[switchKey(handler, scope, locations)] : undefined;
  if (chosen !== undefined) return chosen ? "on" : "disabled";
  if (handler.enabled === false) return "off";
  return isPersonal && switches.hooks[packSwitchKey(handler, scope, locations)] === false ? "disabled" : "on";
}

export function describePause(until: string): string {
  const minutes = Math.ceil((Date.parse(until) - Date.now()) / 60_000);
  return `Your hooks are paused for ${count(minutes, "more minute")}. To end that, run: hookcage resume`;
}
