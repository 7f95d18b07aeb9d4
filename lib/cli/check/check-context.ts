import type { PersonalChoices } from "../../core/allowed/choices.ts";
import type { Scope } from "../../core/config/scopes.ts";
import type { Settings } from "../../core/config/settings.ts";
import type { HookFormat } from "../../core/hosts/protocol/format.ts";
import type { ScriptCache } from "../../core/scripts/hook-code.ts";
import type { PinReader } from "../../core/trust/pin-reader.ts";
import type { Locations } from "../../core/workspace/locations.ts";

/** A file to check, and the surroundings in which its hooks would run. */
export interface CheckContext {
  readonly path: string;
  readonly scope: Scope;
  readonly format: HookFormat;
  readonly locations: Locations;
  /** The user's settings, which decide how every hook is confined. */
  readonly settings: Settings;
  /** The user's personal grants, only for `hooks.local.json`. In a shared file, other people would still lack them. */
  readonly choices: PersonalChoices;
  /** False for a file at an unknown path, whose hooks may be meant for another workspace or machine. */
  readonly placed: boolean;
  readonly scripts: ScriptCache;
  readonly pins: PinReader;
}
