import type { ShellCommand } from "../../base/shell/commands.ts";
import { withoutComments } from "../../base/shell/comments.ts";
import { inlineCode } from "../../base/shell/inline-code.ts";
import { interpreterOf, type Language, languageOfFile } from "../../base/shell/languages.ts";
import { evaluatedText } from "../../base/shell/wrappers.ts";
import { realPath, tryReadText } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { CommandHandler } from "../config/handler.ts";
import type { Scope } from "../config/scopes.ts";
import { SCOPES } from "../config/scopes.ts";
import type { Locations } from "../workspace/locations.ts";
import { ANY_WORKSPACE } from "../workspace/locations.ts";
import { shellTextOf } from "./command-line.ts";
import { findScripts } from "./named-scripts.ts";
import type { Script } from "./script-loads.ts";
import { readHookShell } from "./script-loads.ts";

/** A command's own text, or one script that it runs. */
export interface CodePiece {
  /** `undefined` for the command itself. */
  readonly path: string | undefined;
  /** The source as written, with its comments. */
  readonly text: string;
  /** `text` without comments. `shell` and `foreign` have none either. */
  readonly code: string;
  readonly commands: readonly ShellCommand[];
  /** The parts that are shell: the piece itself, and any text that it passes to `bash -c` or `eval`. */
  readonly shell: readonly string[];
  /** The parts in another language: the piece itself, or any text that it passes to `python -c` or `node -e`. */
  readonly foreign: readonly string[];
}

export interface HookCode {
  readonly line: CodePiece;
  /** The scripts that the command names directly, including missing ones. */
  readonly named: readonly string[];
  /** The command line, its scripts and the files that they load, as far as they could be read. */
  readonly pieces: readonly CodePiece[];
}

/** For a hook outside a repository, swaps in a placeholder workspace: such a hook runs in every workspace. */
export function anyWorkspaceFor(scope: Scope, locations: Locations): Locations {
  return !SCOPES[scope].inRepository ? { ...locations, workspace: ANY_WORKSPACE } : locations;
}

/** The scripts read so far for one file's hooks, keyed by workspace, named scripts and working folders. */
export type ScriptCache = Map<string, readonly CodePiece[]>;

/** Reads what a command would run, and runs none of it. */
export function readHookCode(
  handler: CommandHandler,
  scope: Scope,
  locations: Locations,
  cache: ScriptCache,
): HookCode {
  const { workspace, home } = locations;
  const shellPiece = (text: string, script?: Script): CodePiece => {
    const { commands } = readHookShell(text, locations, script);
    const evaluated = commands.flatMap(({ argv, input }) => embedded(evaluatedText(argv, input), "shell"));
    const inline = commands.flatMap((command) => embedded(inlineCode(command), interpreterOf(command.argv)?.language));
    const code = withoutComments([...evaluated, ...inline].reduce(withoutCommentsOf, text), "shell");
    const shell = [code, ...evaluated.map((inner) => inner.code)];
    const foreign = inline.map((inner) => inner.code);
    return { path: script?.path, text, code, commands, shell, foreign };
  };
  const pieceOf = (script: Script): CodePiece => {
    const { path, language } = script;
    const text = tryReadText(path) ?? script.text;
    if (language === "shell") return shellPiece(text, script);
    const code = withoutComments(text, language);
    return { path, text, code, commands: [], shell: [], foreign: [code] };
  };

  // A repository's hook is read only within the workspace, so that it cannot make hookcage quote the user's files.
  const mayRead = (path: string): boolean => !SCOPES[scope].inRepository || isWithin(realPath(path), workspace);
  const line = shellPiece(shellTextOf(handler, workspace));
  const search = { workspace, home, wanted: (): boolean => true };
  const { named } = findScripts(handler, { ...search, read: () => undefined });
  // What a script loads depends on the folder that it is started in.
  const folders = [...new Set(line.commands.map(({ cwd }) => cwd))];
  // Strip comments first, so that a commented-out import adds no file to the hook.
  const read = (path: string): string | undefined => {
    const text = mayRead(path) ? tryReadText(path) : undefined;
    return text && withoutComments(text, languageOfFile(path, text));
  };
  const scripts = cache.getOrInsertComputed(JSON.stringify([workspace, named, folders]), () =>
    findScripts(handler, { ...search, read }).texts.map(pieceOf),
  );
  return { line, pieces: [line, ...scripts], named };
}

/** A program embedded in shell text, such as the argument of `bash -c` or `node -e`. */
type Embedded = Pick<CodePiece, "text" | "code">;

function embedded(given: string | undefined, language: Language | undefined): Embedded[] {
  const text = given?.trim();
  return text && language ? [{ text, code: withoutComments(text, language) }] : [];
}

/**
 * Removes an embedded program's comments from shell text, where they are part of a string. Between double quotes the
 * program is escaped, so both spellings are replaced.
 */
function withoutCommentsOf(shell: string, { text, code }: Embedded): string {
  const escaped = (part: string): string => part.replace(/["$`]/g, "\\$&");
  return text === code ? shell : shell.replace(text, () => code).replace(escaped(text), () => escaped(code));
}
