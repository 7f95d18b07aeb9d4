import { join, resolve } from "node:path";
import type { Environment } from "../../../base/system/environment.ts";
import type { HookFormat } from "./format.ts";
import type { Host } from "./host.ts";

/** What hookcage knows about one agent besides its protocol. The sandbox reads it for each hook, so keep it light. */
export interface Profile {
  /** What `--host` takes, and the agent's own program. */
  readonly name: string;
  readonly title: string;
  readonly host: Host;
  /** The folder whose presence shows that the user has this agent. */
  folder(home: string, environment: Environment): string;
  /** The user's settings file, which holds the registration. */
  userFile(home: string, environment: Environment): string;
  /** The project's files in which the agent finds hooks, relative to the workspace. A folder ends in a slash. */
  readonly projectFiles: readonly string[];
  /** The format of its settings comes first. */
  readonly formats: readonly [HookFormat, ...HookFormat[]];
  /** What the agent runs or obeys later, relative to a workspace or to home. Not prose for the model, and not data. */
  readonly protectedNames: readonly string[];
  /** The same, for what it looks for only in home. */
  readonly protectedInHome?: readonly string[];
  /** The JSON files besides `userFile` and `projectFiles` that name commands, relative to the workspace. */
  readonly commandFiles?: readonly string[];
  /** The keys besides `command` under which its files hold a command. */
  readonly commandKeys?: readonly string[];
  /** Missing for an agent that runs another's registration. */
  readonly registration?: Registration;
}

/** How `install` makes an agent call hookcage. */
export interface Registration {
  /** The events that are harmless to answer, in the agent's spelling. */
  readonly events: readonly string[];
  /** In seconds, where the agent allows less than a hook's longest timeout needs. */
  readonly timeouts?: Readonly<Record<string, number>>;
  /** The fields beside `type` and `command`. `guard` is whether a failure of hookcage must stop a tool call. */
  handlerFields(seconds: number, guard: boolean): object;
  /** What follows the call in the shell, for an agent that makes the wrong thing of a failure. */
  onFailure?(guard: boolean): string | undefined;
  /** Set when the user file is hookcage's alone: the fields that it needs beside `hooks`. */
  readonly ownFile?: Readonly<Record<string, unknown>>;
  /** A handler of any other type can make the agent drop every hook in the file. */
  readonly handlerTypes?: readonly string[];
  /** Set when the agent ignores a file that is not plain JSON, with whether it can at least skip a byte order mark. */
  readonly plainJson?: { readonly byteOrderMark: boolean };
}

/** The events that nearly every agent has, under Claude Code's names. */
export const COMMON_EVENTS = ["PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop"];

export function failingClosed(timeout: number, guard: boolean): object {
  return guard ? { timeout, onFailure: "block" } : { timeout };
}

/** The two paths of an agent that keeps `file` in a folder of home, unless `variable` names another. */
export function keptIn(standard: string, variable: string, file: string): Pick<Profile, "folder" | "userFile"> {
  const folder = (home: string, environment: Environment): string => resolve(home, environment[variable] || standard);
  return { folder, userFile: (home, environment) => join(folder(home, environment), file) };
}

export function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

/** The path of each of the space-separated `names` in `folder`. */
export function inFolder(folder: string, names: string): string[] {
  return words(names).map((name) => `${folder}/${name}`);
}
