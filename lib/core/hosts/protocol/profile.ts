import { join, resolve } from "node:path";
import type { Environment } from "../../../base/system/environment.ts";
import type { HookFormat } from "./format.ts";
import type { Host } from "./host.ts";
import type { ImportRules } from "./import-rules.ts";
import type { StartPlaces } from "./places.ts";
import type { Registration } from "./registration-rules.ts";
import type { PinnedStart, Pins, Switch } from "./switch.ts";

/** What hookcage knows about one agent besides its protocol. The sandbox reads it for each hook, so keep it light. */
export interface Profile {
  /** The value for `--host`, which is also the name of the agent's program. */
  readonly name: string;
  readonly title: string;
  readonly host: Host;
  /** The folder whose presence shows that the user has this agent. */
  folder(home: string, environment: Environment): string;
  /** The variable that holds the path of `folder`, if it is set. */
  readonly folderVariable?: string;
  /** The user's settings file, which holds the registration. */
  userFile(home: string, environment: Environment): string;
  /** The project's files in which the agent finds hooks, relative to the workspace. A folder ends in a slash. */
  readonly projectFiles: readonly string[];
  /**
   * Set when the agent takes each event's hooks from only the first of these files in its folder that has the event.
   * Of files with the same name, it reads only the first that exists.
   */
  readonly rankedFiles?: readonly string[];
  /** The agent's hook formats. The first is the format of its settings file. */
  readonly formats: readonly HookFormat[];
  /** Paths that the agent runs or obeys, relative to a workspace or to home. Excludes prose for the model, and data. */
  readonly protectedNames: readonly string[];
  /** Like `protectedNames`, for paths that the agent reads only in home. */
  readonly protectedInHome?: readonly string[];
  /** The names of the agent's credential and instruction files. No grant is offered whose pattern matches one. */
  readonly sensitiveFiles?: readonly string[];
  /** The folders in which the agent keeps all its session transcripts, relative to home. */
  readonly recordFolders?: readonly string[];
  /** Where the agent makes worktrees, relative to the workspace. */
  readonly worktreesFolder?: string;
  /** The JSON files besides `userFile` and `projectFiles` that name commands, relative to the workspace. */
  readonly commandFiles?: readonly string[];
  /** The keys besides `command` under which the agent's files hold a command. */
  readonly commandKeys?: readonly string[];
  /** Matches the words of a command, each followed by a space, that changes plugins in a way of this agent's own. */
  readonly changesPlugins?: RegExp;
  /** What else the agent starts by itself. A function, so that only the inventory loads it. */
  places?(): StartPlaces;
  readonly switches?: readonly Switch[];
  /** How `exec` gives the pinnable switches values that beat a project's. Missing if they are all variables. */
  pin?(pins: Pins, args: readonly string[]): PinnedStart;
  /** Missing for an agent whose hooks cannot be imported. */
  readonly importing?: ImportRules;
  /** Missing for an agent that runs another's registration. */
  readonly registration?: Registration;
}

/** An agent that can be made to call hookcage. */
export type Installable = Profile & { readonly registration: Registration };

/** The events that nearly every agent has, under Claude Code's names. */
export const COMMON_EVENTS = ["PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop"];

/** `folder` and `userFile` for an agent that keeps `file` in ~/`standard`, or in the folder that `variable` names. */
export function keptIn(
  standard: string,
  variable: string,
  file: string,
): Pick<Profile, "folder" | "folderVariable" | "userFile"> {
  const folder = (home: string, environment: Environment): string => resolve(home, environment[variable] || standard);
  return { folder, folderVariable: variable, userFile: (home, environment) => join(folder(home, environment), file) };
}

export function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

/** The path of each of the space-separated `names` in `folder`. */
export function inFolder(folder: string, names: string): string[] {
  return words(names).map((name) => `${folder}/${name}`);
}

/** Whether one of a project's settings files is a person's own, and kept out of git. */
export function isPersonalSettings(path: string): boolean {
  return path.endsWith(".local.json");
}
