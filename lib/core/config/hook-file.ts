import type { Position } from "../../base/jsonc/parse.ts";
import type { Locations } from "../workspace/locations.ts";
import type { Declarations } from "./declarations.ts";
import type { Diagnostic } from "./diagnostic.ts";
import type { HookEntry } from "./handler.ts";
import type { Scope } from "./scopes.ts";
import { DEFAULT_SETTINGS, type Settings } from "./settings.ts";

export const HOOK_FILE_LIMIT = 1 << 20;
export const HANDLER_LIMIT = 1000;

/** Something wrong with one entry. The rest of the file still runs. */
export interface Problem extends Position, Diagnostic {
  /** Set when it is in a pack's file. */
  readonly path?: string;
  /** The event that the entry stands under, or that it plainly meant to. */
  readonly event: string | undefined;
  /** Whether the entry was left out of the file's hooks. */
  readonly skipped: boolean;
  /**
   * Set when the entry was meant as a guard: the calls of `event` that it would have seen, which must be held.
   * Like a hook's, this matcher may be evaluated only once the file is approved.
   */
  readonly holds?: { readonly matcher: string };
}

export interface HookFile {
  readonly hooks: readonly HookEntry[];
  readonly settings: Settings;
  readonly declared: Declarations;
  readonly problems: readonly Problem[];
}

export interface HookFileOrigin {
  readonly path: string;
  readonly scope: Scope;
  /** A host's own settings file, of which only `hooks` concerns us. */
  readonly native?: boolean;
  /** Set for such a file of a repository that has no hook file, whose fallbacks are then ordinary hooks. */
  readonly runsFallbacks?: boolean;
  /** For a pack outside the workspace: what stands for the workspace and the repository in its approval. */
  readonly root?: Pick<Locations, "workspace" | "repository"> & { readonly data?: string };
  /** Set to read values as an agent would, which takes neither `"30"` for a number nor `null` for an absent field. */
  readonly literal?: boolean;
}

export const NO_HOOKS: HookFile = { hooks: [], settings: DEFAULT_SETTINGS, declared: {}, problems: [] };

/** Before its name, this is what the approvals of a pack outside the workspace are filed under. */
export const PACK_REPOSITORY = "pack:";
