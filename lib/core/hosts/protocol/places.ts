/**
 * What an agent starts by itself. A `mod` is code that runs inside the agent, a `server` is an MCP or language server,
 * a `command` is any other program that a setting names, and a `plugin` is a setting that turns one on.
 */
export type Startable = "hook" | "mod" | "server" | "command" | "task" | "plugin";

/** Whose file it is. `system` is an administrator's. */
export type Owner = "user" | "system" | "project" | "plugin" | "extension" | "skill" | "subagent";

/**
 * What becomes of something that an agent would start: it runs `outside` hookcage, is `caged`, runs unconfined once
 * `reviewed`, is `stopped`, or is a `fallback` that stands aside for hookcage.
 */
export type Fate = "outside" | "caged" | "reviewed" | "stopped" | "fallback";

/** Files in which an agent finds something to start. */
export interface StartPlace {
  /** Space-separated paths. `*` stands for any name or its start, and a last part of `**.json` for such files at any depth. */
  readonly files: string;
  readonly holds: readonly Startable[];
  /** If unset, the files belong to the owner of the folder that they are in. */
  readonly owner?: Owner;
}

/** The folder of a plugin or an extension. */
export interface AgentPackage {
  readonly name: string;
  readonly path: string;
}

/** Where an agent finds things to start, besides the hooks in its `userFile` and its `projectFiles`. */
export interface StartPlaces {
  /** Relative to a project's folder. */
  readonly project?: readonly StartPlace[];
  /** Relative to the agent's `folder`, unless they start with `~/` or `/`. */
  readonly user?: readonly StartPlace[];
  readonly packages?: {
    readonly owner: Owner;
    /** Relative to a package's folder. */
    readonly places: readonly StartPlace[];
    /** The folders that the agent loads without an installation, provided that they have the `manifest`. */
    readonly loose?: { readonly project: string; readonly user: string; readonly manifest: string };
    installed(userFolder: string, workspace: string): AgentPackage[];
  };
  /** For an agent whose own hooks hookcage can take over. Without it, everything runs outside. */
  takeover?(userFolder: string, workspace: string, isSwitchedOff: boolean): FateOf | undefined;
}

/** Gives the fate of one thing, or `undefined` if that is a part of hookcage. */
export type FateOf = (found: Found) => Fate | undefined;

/** Something to start, as it is written in an agent's file. Its texts are not escaped. */
export interface Found {
  /** `switch` is a setting that turns hookcage off. An `unreadable` file might hold anything. */
  readonly kind: Startable | "switch" | "unreadable";
  readonly path: string;
  readonly owner: Owner;
  /** The name of the plugin or extension that it came with. */
  readonly package?: string;
  /** A hook's event, or the name of the server, task or setting. */
  readonly name: string;
  /** A hook's type, such as `command` or `prompt`. */
  readonly type?: string;
  /** What is started; what a switch does; or why a file is unreadable. Never has a value from `env` or `headers`. */
  readonly text: string;
}
