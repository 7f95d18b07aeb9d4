import type { Position } from "../../base/jsonc/parse.ts";
import type { Diagnostic } from "./diagnostic.ts";
import type { Hook } from "./handler.ts";
import type { Scope } from "./scopes.ts";
import { DEFAULT_SETTINGS, type Settings } from "./settings.ts";

export const HOOK_FILE_LIMIT = 1 << 20;
export const HANDLER_LIMIT = 1000;

/** Something wrong with one entry. The rest of the file still runs. */
export interface Problem extends Position, Omit<Diagnostic, "severity"> {
  readonly event: string | undefined;
  /** Whether a hook does not run because of it. */
  readonly skipped: boolean;
}

export interface HookFile {
  readonly hooks: readonly Hook[];
  readonly settings: Settings;
  readonly problems: readonly Problem[];
}

export interface HookFileOrigin {
  readonly path: string;
  readonly scope: Scope;
  /** A host's own settings file, of which only `hooks` concerns us. */
  readonly native?: boolean;
}

export const NO_HOOKS: HookFile = { hooks: [], settings: DEFAULT_SETTINGS, problems: [] };
