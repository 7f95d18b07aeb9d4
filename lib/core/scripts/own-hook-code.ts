// Finds the code of the user's and the organisation's hooks. No approval pins this code, so the tripwire guards it
// against the agent, and the protected paths guard it against other hooks.

import { dirname, resolve } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { argumentUses } from "../../base/shell/argument-uses.ts";
import type { ShellCommand } from "../../base/shell/commands.ts";
import { COPIERS, FILTERS, NAME_ONLY, WRITERS } from "../../base/shell/programs.ts";
import { lstat, realPath, tryReadText } from "../../base/system/files.ts";
import { expandPath, isWithin } from "../../base/system/paths.ts";
import type { OwnHook } from "../config/context.ts";
import type { CommandHandler, Handler } from "../config/handler.ts";
import { ANY_WORKSPACE } from "../workspace/locations.ts";
import { commandsRunBy, shellTextOf } from "./command-line.ts";
import { moduleGraph } from "./module-graph.ts";
import { findScripts, type NamedScripts, type ScriptSearch } from "./named-scripts.ts";
import { type Places, readHookShell } from "./script-loads.ts";
import type { Mention } from "./script-operands.ts";

/** A package counts as its whole folder, which keeps the list short. */
const INSTALLED_PACKAGE = /^.*\/node_modules\/(@[^/]+\/)?[^./][^/]*/;

/** The files that a hook runs and plainly loads, both as spelt and as real paths. Absent files are included. */
export function codeOf(hook: OwnHook, places: Places, PATH: string | undefined): string[] {
  const plugin = pluginFileOf(hook, places);
  const paths = plugin
    ? modulesOf(plugin)
    : searchCommands(hook.handler, places, PATH, { read: tryReadText }).flatMap(({ scripts }) => [...scripts]);
  return paths
    .filter((path) => !lstat(realPath(path))?.isDirectory())
    .flatMap((path) => [path, realPath(path)])
    .map((path) => INSTALLED_PACKAGE.exec(path)?.[0] ?? path);
}

/** The files that a hook starts, whatever the workspace. Files from the current workspace are the project's code. */
export function entryPointsOf(hook: OwnHook, places: Places, PATH: string | undefined): Mention[] {
  const plugin = pluginFileOf(hook, places);
  if (plugin) return [{ word: plugin, cwd: ANY_WORKSPACE, language: "javascript" }];
  const search = { read: (): undefined => undefined, workspace: ANY_WORKSPACE };
  return searchCommands(hook.handler, places, PATH, search).flatMap(({ mentions }) => mentions);
}

function pluginFileOf({ hookFile, handler }: OwnHook, { home }: Places): string | undefined {
  return handler.type === "plugin" && handler.path ? expandPath(handler.path, dirname(hookFile), home) : undefined;
}

function searchCommands(
  handler: Handler,
  { workspace, home }: Places,
  PATH: string | undefined,
  how: Pick<ScriptSearch, "read"> & Partial<Places>,
): NamedScripts[] {
  const wanted = (path: string): boolean => !path.startsWith("/dev/");
  const mayRun = (command: ShellCommand, path: string): boolean =>
    (isWithin(path, workspace) || isWithin(path, home)) && !isWorkedOn(path, command);
  return (handler.type === "command" ? [handler] : commandsRunBy(handler))
    .flatMap((command) => [command, ...programsInHome(command, { workspace, home }, PATH)])
    .map((command) => findScripts(command, { workspace, home, wanted, mayRun, ...how }));
}

/** Whether a command only names or changes a file, which is then not code. A file that it reads may feed a shell. */
function isWorkedOn(path: string, command: ShellCommand): boolean {
  const { program, cwd } = command;
  if (NAME_ONLY.has(program)) return true;
  if (!COPIERS.has(program) && !WRITERS.has(program) && !Object.hasOwn(FILTERS, program)) return false;
  return argumentUses(command).some(([word, access]) => access !== "read" && resolve(cwd, word) === path);
}

function modulesOf(entry: string): string[] {
  const read = (path: string): Buffer => Buffer.from(tryReadText(path) ?? "");
  try {
    return [entry, ...moduleGraph(realPath(entry), read).modules.keys()];
  } catch (error) {
    // A plugin with too many files cannot run at all, and the engine says so.
    if (error instanceof HookcageError) return [entry];
    throw error;
  }
}

/** The programs in home that a hook calls by bare name through PATH, such as scripts in ~/.local/bin. */
function programsInHome(handler: CommandHandler, places: Places, PATH = ""): CommandHandler[] {
  const { home, workspace } = places;
  return readHookShell(shellTextOf(handler, workspace), places).commands.flatMap(({ argv: [name = "/"] }) => {
    const path = /[/\0]/.test(name) ? null : Bun.which(name, { PATH });
    return path && isWithin(path, home) && !isWithin(path, workspace)
      ? { type: "command", command: path, args: [] }
      : [];
  });
}
