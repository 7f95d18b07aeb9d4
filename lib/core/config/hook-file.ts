import type { Position } from "../../base/jsonc/parse.ts";
import type { Locations } from "../workspace/locations.ts";
import type { Declarations } from "./declarations.ts";
import type { Diagnostic } from "./diagnostic.ts";
import type { AgentHandler, HookEntry } from "./handler.ts";
import type { Scope } from "./scopes.ts";
import { DEFAULT_SETTINGS, type Settings } from "./settings.ts";

export const HOOK_FILE_LIMIT = 1 << 20;
export const HANDLER_LIMIT = 1000;

/** Something wrong with one entry. The rest of the file still runs. */
export interface Problem extends Position, Diagnostic {
  /** The file's path, if the problem is in a pack's file. */
  readonly path?: string;
  /** The event that the entry is listed under, or was clearly meant for. */
  readonly event: string | undefined;
  /** Whether the entry was left out of the file's hooks. */
  readonly skipped: boolean;
  /**
   * Set when the entry was meant as a guard. The calls of `event` that this matcher accepts must then be held. Like a
   * hook's matcher, it may be evaluated only once the file is approved.
   */
  readonly holds?: { readonly matcher: string };
}

export interface HookFile {
  readonly hooks: readonly HookEntry[];
  readonly settings: Settings;
  readonly declared: Declarations;
  readonly problems: readonly Problem[];
  /** In a file that is `takenOver`: the handlers that only the agent can run, and that therefore cannot be confined. */
  readonly agentHandlers?: readonly AgentHandler[];
  /** In a file that is `takenOver`: the paths of the Claude Code mods that it names. They cannot be confined either. */
  readonly mods?: readonly string[];
}

export interface HookFileOrigin {
  readonly path: string;
  readonly scope: Scope;
  /** Whether this is a host's own settings file, of which only `hooks` is read. */
  readonly native?: boolean;
  /** Set for hooks that Claude Code would run itself, were it not for the bridge or managed mode. */
  readonly takenOver?: true;
  /** Where the folders of the file's packs start, unless that is two levels above the file. */
  readonly workspace?: string;
  /** Set for a `native` file in a repository that has no hook file. Its fallbacks then run as ordinary hooks. */
  readonly runsFallbacks?: boolean;
  /** For a pack outside the workspace: the values that its approval uses as workspace and repository. */
  readonly root?: Pick<Locations, "workspace" | "repository"> & { readonly data?: string };
  /** Set to read values as an agent would, which takes neither `"30"` for a number nor `null` for an absent field. */
  readonly literal?: boolean;
}

export const NO_HOOKS: HookFile = { hooks: [], settings: DEFAULT_SETTINGS, declared: {}, problems: [] };

/** A pack outside the workspace has its approvals filed under this prefix plus its name. */
export const PACK_REPOSITORY = "pack:";
