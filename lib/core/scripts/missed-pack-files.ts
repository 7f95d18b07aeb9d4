import { basename, dirname, isAbsolute, join, normalize } from "node:path";
import { argumentUses } from "../../base/shell/argument-uses.ts";
import type { ShellCommand } from "../../base/shell/commands.ts";
import { interpreterOf } from "../../base/shell/languages.ts";
import { lstat } from "../../base/system/files.ts";
import { listEntries } from "../../base/system/list-entries.ts";
import { wildcardAccepts } from "../../base/text/wildcard.ts";
import { type Diagnostic, error } from "../config/diagnostic.ts";
import { PACK_ROOT, type Pack } from "../config/handler.ts";
import { NO_HOOKS } from "../config/hook-file.ts";
import { withPacks } from "../config/pack.ts";
import { commandsRunBy, shellTextOf } from "./command-line.ts";
import { readHookShell } from "./script-loads.ts";
import { codeNamedBy } from "./script-operands.ts";

const ELSEWHERE = "/nonexistent/pack";
const FOLDER_OPTION = /^(-C|--(chdir|cwd|directory|prefix))(=|$)/;

/**
 * Reports each file of the pack in `folder` that its hooks would look for in the project, as in `sh "./check.sh"`.
 * Such paths are refused rather than redirected, since redirecting would also change text such as a guard's pattern.
 */
export function missedFilesOf(pack: Pack, folder: string, home: string): Diagnostic[] {
  if (pack.isPlugin) return [];
  // The commands are read as if the pack were elsewhere, and the project had the same files.
  const root = { workspace: ELSEWHERE, repository: ELSEWHERE };
  const { hooks } = withPacks(NO_HOOKS, [{ ...pack, folder: "." }], { path: ELSEWHERE, scope: "pack", root });
  const words = hooks
    .flatMap(({ handler }) => (handler.type === "command" ? handler : commandsRunBy(handler)))
    .map((handler) => readHookShell(shellTextOf(handler, folder), { workspace: folder, home }).commands)
    .filter((commands) => !commands.some(choosesFolder))
    .flat()
    .filter(({ cwd }) => cwd === folder)
    .flatMap(ownFileWords)
    .map(normalize);
  return [...new Set(words)]
    .filter((word) => !isAbsolute(word) && !word.startsWith("../") && namesFileIn(folder, word))
    .map((word) =>
      error(
        "missing-script",
        `a hook would use the project's ${word}, and not the pack's`,
        `Start that path with \${${PACK_ROOT}}/, or for the project's with "$CLAUDE_PROJECT_DIR"/.`,
      ),
    );
}

/** Whether a command picks a folder, as `cd` and `uv run --directory` do. Relative paths are then deliberate. */
function choosesFolder({ program, argv }: ShellCommand): boolean {
  return program === "cd" || program === "pushd" || argv.some((word) => FOLDER_OPTION.test(word));
}

/** A command's scripts, and the other files that it spells with `./` outside any inline code. */
function ownFileWords(command: ShellCommand): string[] {
  const { argv, globs, redirects } = command;
  const given = new Set(argv.map((word) => word.replace(/^[\w-]+=/, "")));
  const files = [
    ...argumentUses(command).flatMap(([word]) => (given.has(word) ? word : [])),
    ...redirects.flatMap(({ operator, target }) => (operator === "<" ? target : [])),
  ].filter((word) => word.startsWith("./") && !word.includes("*"));
  const scripts = [
    ...codeNamedBy(command).map(({ word }) => word),
    ...(interpreterOf(argv)
      ?.words.slice(0, 1)
      .filter((word) => globs.includes(word)) ?? []),
  ];
  // A pattern with no folder, as in `node --test *.js`, is taken to mean the project's files.
  return [...files, ...scripts.filter((word) => !word.includes("*") || dirname(word) !== ".")];
}

function namesFileIn(folder: string, word: string): boolean {
  if (word.includes("\0")) return false;
  if (!word.includes("*")) return lstat(join(folder, word))?.isFile() === true;
  return listEntries(join(folder, dirname(word))).some(({ name }) => wildcardAccepts(basename(word), name));
}
