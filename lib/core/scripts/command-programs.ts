import { resolve } from "node:path";
import { SHELL_BUILTINS } from "../../base/shell/programs.ts";
import { tryReadText } from "../../base/system/files.ts";
import type { CommandHandler } from "../config/handler.ts";
import { shellTextOf } from "./command-line.ts";
import { findScripts } from "./named-scripts.ts";
import type { Places } from "./script-loads.ts";
import { readHookShell } from "./script-loads.ts";
import { codeNamedBy } from "./script-operands.ts";

export interface CommandPrograms {
  /** The first word of each command in the handler and its shell scripts, as written. */
  readonly programs: readonly string[];
  /** The absolute paths of the scripts that the handler names or plainly loads, whether or not they exist. */
  readonly scripts: readonly string[];
  /** The absolute paths of the folders that its shell code enters. */
  readonly folders: readonly string[];
}

/** What a command and its shell scripts would start, found without running them. */
export function programsRunBy(handler: CommandHandler, places: Places): CommandPrograms {
  const { scripts, texts } = findScripts(handler, { ...places, wanted: () => true, read: tryReadText });
  const lines = [
    readHookShell(shellTextOf(handler, places.workspace), places),
    ...texts.filter(({ language }) => language === "shell").map((script) => readHookShell(script.text, places, script)),
  ];
  const commands = lines.flatMap((line) => line.commands);
  const programs = commands.map(({ argv: [name = ""] }) => name);
  const folders = commands.flatMap(({ argv: [name, folder], cwd }) =>
    name === "cd" && folder ? resolve(cwd, folder) : [],
  );
  return { programs: programs.filter((name) => !SHELL_BUILTINS.has(name)), scripts: [...scripts], folders };
}

/** The absolute paths of the scripts that the last command of a line runs. */
export function lastScriptsOf(handler: CommandHandler, places: Places): string[] {
  const last = readHookShell(shellTextOf(handler, places.workspace), places).commands.at(-1);
  return last ? codeNamedBy(last).map(({ word, cwd }) => resolve(cwd, word)) : [];
}
