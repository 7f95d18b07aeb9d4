import { dirname, relative, resolve } from "node:path";
import type { CommandHandler } from "../config/handler.ts";
import { PROJECT_VARIABLES, shellTextOf } from "../run/command-line.ts";
import { readShell, type ShellCommand } from "../shell/commands.ts";
import { isUnresolved } from "../shell/words.ts";
import { evaluatedText, wrappedCommand } from "../shell/wrappers.ts";
import { inspect, realPath } from "../system/files.ts";
import { abbreviatePath, isWithin } from "../system/paths.ts";
import { importsOf, isScriptModule } from "./module-graph.ts";
import { escapeGlob } from "./pin-reader.ts";
import { pythonShadows, pythonSiblings } from "./python-imports.ts";
import { isSourcing, scriptOperands } from "./script-operands.ts";

export interface ScriptSearch {
  readonly workspace: string;
  readonly home: string;
  /** Further variables that hold the workspace's path. */
  readonly variables?: readonly string[];
  /** Whether a script is of interest. One that is not is never read, so what it names is not found. */
  readonly wanted: (path: string) => boolean;
  readonly read: (path: string) => Buffer | undefined;
}

export interface NamedScripts {
  /** Absolute paths. A script that is named but absent is included. */
  readonly scripts: ReadonlySet<string>;
  /** What else the command runs, each with why it is no script of interest. */
  readonly others: ReadonlySet<string>;
  /** Globs, relative to the workspace, for files that would be loaded in place of what a script imports. */
  readonly shadows: readonly string[];
}

const SHELL_BUILTINS = new Set(
  ": [ cd echo exit export false local printf pwd read return set shift test trap true unset wait".split(" "),
);
const MODULE_ENDINGS = ["", ".js", ".cjs", ".mjs", ".json", ".ts", ".tsx"];
const LARGEST_PARSED_SCRIPT = 128 << 10;

/** Finds the scripts that a command names and the files those plainly load, by reading alone. */
export function findScripts(handler: CommandHandler, search: ScriptSearch): NamedScripts {
  const { workspace, home } = search;
  const names = [...PROJECT_VARIABLES, ...(search.variables ?? [])];
  const variables = { HOME: home, ...Object.fromEntries(names.map((name) => [name, workspace])) };
  const scripts = new Set<string>();
  const others = new Set<string>();
  const shadows: string[] = [];
  const shown = (path: string): string => abbreviatePath(path, workspace, home);
  const queue: { path: string; cwd: string; runningAs: string }[] = [];

  const add = (word: string, cwd: string, runningAs?: string): void => {
    const path = resolve(cwd, word);
    if (isUnresolved(path.replace(workspace, ""))) others.add(`${word} (its path is computed when the hook runs)`);
    else if (word.includes("\0")) return;
    else if (/[*?]/.test(word) && !inspect(path)) others.add(`${word} (a pattern; list it under "pin")`);
    else if (!search.wanted(path)) others.add(`${path} (outside the workspace)`);
    else if (!scripts.has(path)) {
      scripts.add(path);
      queue.push({ path, cwd, runningAs: runningAs ?? path });
    }
  };

  const line = readShell(shellTextOf(handler, workspace), { cwd: workspace, root: workspace, variables });
  if (!line.complete) others.add("part of the command (it could not be parsed)");
  for (const command of line.commands) {
    const words = [...codeWords(command), ...executableArguments(command, workspace)];
    for (const word of words) add(word, command.cwd);
    if (words.length === 0 && comesFromPath(command)) others.add(`${command.program} (found on PATH)`);
  }

  for (const { path, cwd, runningAs } of queue) {
    const bytes = search.read(path);
    // Packages are too large to follow, and programs are not text.
    if (!bytes || bytes.includes(0) || path.includes("/node_modules/")) continue;
    if (bytes.length > LARGEST_PARSED_SCRIPT) {
      others.add(`whatever ${shown(path)} loads (it is too long to read)`);
      continue;
    }
    const text = bytes.toString();
    const shebang = /^#!.*/.exec(text)?.[0];
    if (shebang ? /python|\buv\b/.test(shebang) : path.endsWith(".py")) {
      // Python looks beside a link's target, not beside the link.
      const folder = dirname(realPath(path));
      for (const sibling of pythonSiblings(text, folder)) add(sibling, cwd);
      if (isWithin(folder, workspace)) shadows.push(...pythonShadows(text, relative(workspace, folder)));
    } else if (shebang ? /node|bun|deno|tsx/.test(shebang) : isScriptModule(path)) {
      for (const [specifier, target] of importsOf(path, text).resolved.filter(([name]) => name.startsWith("."))) {
        add(target, cwd);
        const stem = resolve(dirname(path), specifier);
        if (stem === target || !isWithin(stem, workspace)) continue;
        // Node and Bun try the endings in different orders, so any of them may be the one that runs.
        for (const ending of MODULE_ENDINGS) if (inspect(stem + ending)?.isFile()) add(stem + ending, cwd);
        shadows.push(`${escapeGlob(relative(workspace, stem))}{${MODULE_ENDINGS.join(",")}}`);
      }
    } else if (shebang ? /sh\b/.test(shebang) : !/\.(rb|pl|php|lua|ps1|go|R|jq|awk|sed)$/.test(path)) {
      const own = { ...variables, 0: runningAs, BASH_SOURCE: path };
      for (const command of readShell(text, { cwd, root: workspace, variables: own }).commands) {
        for (const word of codeWords(command)) {
          const target = resolve(command.cwd, word);
          if (isSourcing(command)) add(word, command.cwd, runningAs);
          else if (isHelperOf(path, target, workspace)) add(word, command.cwd);
          else if (isWithin(target, workspace))
            others.add(`${shown(target)} (run by ${shown(path)}; list it under "pin")`);
        }
      }
    }
  }
  return { scripts, others, shadows };
}

function codeWords(command: ShellCommand): string[] {
  const [name = ""] = command.argv;
  return [...(name.includes("/") || isUnresolved(name) ? [name] : []), ...scriptOperands(command)];
}

/** An executable file of the workspace, given to a program we do not know, is probably there to be run. */
function executableArguments({ argv, cwd }: ShellCommand, workspace: string): string[] {
  if (SHELL_BUILTINS.has(argv[0] ?? "")) return [];
  return argv.slice(1).filter((word) => {
    const path = word.includes("\0") ? "/" : resolve(cwd, word);
    const entry = isWithin(path, workspace) ? inspect(realPath(path)) : undefined;
    return entry?.isFile() && (entry.mode & 0o100) !== 0;
  });
}

function comesFromPath({ program, argv, input }: ShellCommand): boolean {
  return program !== "" && !SHELL_BUILTINS.has(program) && !wrappedCommand(argv) && !evaluatedText(argv, input);
}

/** A script also runs the project's own code and tests, which change all day. Only helpers beside it are its own. */
function isHelperOf(script: string, candidate: string, workspace: string): boolean {
  const folder = dirname(script);
  return folder === workspace ? dirname(candidate) === folder : isWithin(candidate, folder);
}
