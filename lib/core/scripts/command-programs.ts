import { basename, resolve } from "node:path";
import { SHELL_BUILTINS } from "../../base/shell/programs.ts";
import { isUnresolved } from "../../base/shell/words.ts";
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
  /** The file names of the scripts whose folder is computed when the hook runs. */
  readonly computed: readonly string[];
  /** The absolute paths of the folders that its shell code enters. */
  readonly folders: readonly string[];
}

/** What a command and its shell scripts would start, found without running them. */
export function programsRunBy(handler: CommandHandler, places: Places): CommandPrograms {
  const { scripts, texts, others } = findScripts(handler, { ...places, wanted: () => true, read: tryReadText });
  const lines = [
    readHookShell(shellTextOf(handler, places.workspace), places),
    ...texts.filter(({ language }) => language === "shell").map((script) => readHookShell(script.text, places, script)),
  ];
  const commands = lines.flatMap((line) => line.commands);
  const programs = commands.map(({ argv: [name = ""] }) => name);
  const folders = commands.flatMap(({ argv: [name, folder], cwd }) =>
    name === "cd" && folder ? resolve(cwd, folder) : [],
  );
  const computed = others
    .map(({ what }) => what)
    .filter((what) => isUnresolved(what) && !isUnresolved(basename(what)))
    .map((what) => basename(what));
  return { programs: programs.filter((name) => !SHELL_BUILTINS.has(name)), scripts: [...scripts], computed, folders };
}

/** The absolute paths of the scripts of a line that does nothing but run them, apart from changing its folder. */
export function soleScriptsOf(handler: CommandHandler, places: Places): string[] {
  const { commands } = readHookShell(shellTextOf(handler, places.workspace), places);
  const [only, other] = commands.filter(({ program }) => program !== "cd");
  return only && !other ? codeNamedBy(only).map(({ word, cwd }) => resolve(cwd, word)) : [];
}
