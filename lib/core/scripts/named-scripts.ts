import { relative, resolve } from "node:path";
import type { ShellCommand } from "../../base/shell/commands.ts";
import { languageOfFile } from "../../base/shell/languages.ts";
import { SHELL_BUILTINS, setOf } from "../../base/shell/programs.ts";
import { isUnresolved } from "../../base/shell/words.ts";
import { evaluatedText, wrappedCommand } from "../../base/shell/wrappers.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { CommandHandler } from "../config/handler.ts";
import { shellTextOf } from "./command-line.ts";
import { isInstalled } from "./packages.ts";
import {
  inlineLoads,
  type Loads,
  loadsOf,
  type Places,
  readHookShell,
  type Script,
  type Unfollowed,
} from "./script-loads.ts";
import type { Mention } from "./script-operands.ts";
import { codeNamedBy } from "./script-operands.ts";

export interface ScriptSearch extends Places {
  /** Whether to include a script. An unwanted script is never read, so the files that it names are not found. */
  readonly wanted: (path: string) => boolean;
  readonly read: (path: string) => Buffer | string | undefined;
  /** Whether an executable file given as an argument counts as a script. By default, any in the workspace does. */
  readonly mayRun?: (command: ShellCommand, path: string) => boolean;
  /** A cache shared between searches, so that a script named by several hooks is parsed once. */
  readonly known?: Map<string, Loads>;
}

export interface NamedScripts {
  /** Absolute paths. A script that is named but absent is included. */
  readonly scripts: ReadonlySet<string>;
  /** The `scripts` that the command names directly. */
  readonly named: readonly string[];
  /** How each script was reached. */
  readonly mentions: readonly Mention[];
  /** The scripts that were read. */
  readonly texts: readonly Script[];
  /** What else the command runs. */
  readonly others: readonly Unfollowed[];
  /** Globs, relative to the workspace, for files that would be loaded in place of what a script imports. */
  readonly shadows: readonly string[];
}

/** Shell built-ins that never run an argument. `source` is not one: it passes its arguments on to a script. */
const RUNS_NO_ARGUMENT = setOf(
  ": [ cd echo exit export false local printf pwd read return set shift test trap true unset wait",
);

/** Finds the scripts that a command names and the files that they plainly load, without running anything. */
export function findScripts(handler: CommandHandler, search: ScriptSearch): NamedScripts {
  const { workspace, known = new Map<string, Loads>() } = search;
  const { mayRun = (_: ShellCommand, path: string): boolean => isWithin(path, workspace) } = search;
  const scripts = new Set<string>();
  const others: Unfollowed[] = [];
  const shadows: string[] = [];
  const texts: Script[] = [];
  const queue: (Mention & { path: string })[] = [];

  const add = (mention: Mention): void => {
    const { word, cwd } = mention;
    const path = resolve(cwd, word);
    if (isUnresolved(path.replace(workspace, "")))
      others.push({ what: word, why: "its path is computed when the hook runs" });
    else if (word.includes("\0")) return;
    else if (/[*?]/.test(word) && !lstat(path)) others.push({ what: word, why: 'a pattern; list it under "pin"' });
    else if (!search.wanted(path)) others.push(unwanted(path, workspace));
    else if (!scripts.has(path)) {
      scripts.add(path);
      queue.push({ ...mention, path });
    }
  };

  const shellText = shellTextOf(handler, workspace);
  const line = readHookShell(shellText, search);
  if (!line.complete) others.push({ what: "part of the command", why: "it could not be parsed" });
  for (const command of line.commands) {
    const mentions = [...codeNamedBy(command), ...executableArguments(command, mayRun)];
    mentions.forEach(add);
    if (mentions.length === 0 && comesFromPath(command)) others.push({ what: command.program, why: "found on PATH" });
  }

  const named = [...scripts];
  const inline = inlineLoads(line.commands, shellText, search);
  inline.mentions.forEach(add);
  for (const other of inline.others ?? []) others.push(other);
  for (const { path, cwd, language, runningAs = path } of queue) {
    const text = search.read(path)?.toString();
    // Packages are too large to follow, and programs are not text.
    if (text === undefined || text.includes("\0") || path.includes("/node_modules/")) continue;
    const script: Script = { path, text, cwd, runningAs, language: language ?? languageOfFile(path, text) };
    texts.push(script);
    const key = JSON.stringify([path, cwd, runningAs, script.language]);
    const loads = known.getOrInsertComputed(key, () => loadsOf(script, search));
    loads.mentions.forEach(add);
    for (const other of loads.others ?? []) others.push(other);
    shadows.push(...(loads.shadows ?? []));
  }
  return { scripts, named, mentions: queue, texts, others, shadows };
}

function unwanted(path: string, workspace: string): Unfollowed {
  const name = relative(workspace, path);
  return isWithin(path, workspace) && isInstalled(name)
    ? { what: name, why: "an installed tool" }
    : { what: path, why: "outside the workspace", path };
}

/** The executable files among a command's arguments. An unknown program probably runs them. */
function executableArguments(command: ShellCommand, mayRun: NonNullable<ScriptSearch["mayRun"]>): Mention[] {
  const { argv, cwd } = command;
  if (RUNS_NO_ARGUMENT.has(argv[0] ?? "")) return [];
  return argv.slice(1).flatMap((word) => {
    const path = word.includes("\0") ? "/" : resolve(cwd, word);
    const entry = mayRun(command, path) ? lstat(realPath(path)) : undefined;
    return entry?.isFile() && (entry.mode & 0o100) !== 0 ? { word, cwd } : [];
  });
}

function comesFromPath({ program, argv, input }: ShellCommand): boolean {
  return program !== "" && !SHELL_BUILTINS.has(program) && !wrappedCommand(argv) && !evaluatedText(argv, input);
}
