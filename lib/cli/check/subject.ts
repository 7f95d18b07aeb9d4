import type { Environment } from "../../base/system/environment.ts";
import type { Scope } from "../../core/config/scopes.ts";
import type { Hook as Plugin } from "../../core/plugin/api.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import type { Dialect } from "./dialects.ts";
import type { ScriptCache } from "./hook-code.ts";

/** A file to check, and the surroundings in which its hooks would run. */
export interface Subject {
  readonly path: string;
  readonly scope: Scope;
  readonly dialect: Dialect;
  readonly locations: Locations;
  /** False for a file in no known place, whose hooks may be meant for another workspace or machine. */
  readonly placed: boolean;
  readonly environment: Environment;
  readonly builtins: ReadonlyMap<string, Plugin>;
  readonly scripts: ScriptCache;
}
