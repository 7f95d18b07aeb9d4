import type { ShellCommand } from "../../base/shell/commands.ts";
import { withoutComments } from "../../base/shell/comments.ts";
import { inlineCode } from "../../base/shell/inline-code.ts";
import { interpreterOf, type Language, languageOfFile } from "../../base/shell/languages.ts";
import { evaluatedText } from "../../base/shell/wrappers.ts";
import { realPath, tryReadText } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { CommandHandler } from "../../core/config/handler.ts";
import type { Scope } from "../../core/config/scopes.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { shellTextOf } from "../../core/scripts/command-line.ts";
import { findScripts } from "../../core/scripts/named-scripts.ts";
import type { Script } from "../../core/scripts/script-loads.ts";
import { readHookShell } from "../../core/scripts/script-loads.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { ANY_WORKSPACE } from "../../core/workspace/locations.ts";

/** A command's own text, or one script that it runs. */
export interface CodePiece {
  /** `undefined` for the command itself. */
  readonly path: string | undefined;
  /** As it is written. */
  readonly text: string;
  /** The same without comments. So are `shell` and `foreign`. */
  readonly code: string;
  readonly commands: readonly ShellCommand[];
  /** The parts that are shell: the text itself, and what it gives to `bash -c` or `eval`. */
  readonly shell: readonly string[];
  /** The parts in another language: the text itself, or what it gives to `python -c` or `node -e`. */
  readonly foreign: readonly string[];
}

export interface HookCode {
  readonly line: CodePiece;
  /** The scripts that the command names itself, absent ones included. */
  readonly named: readonly string[];
  /** The line, those scripts and what they load, as far as they could be read. */
  readonly pieces: readonly CodePiece[];
}

/** The user's hooks run in every workspace, so what they need must not depend on the one we happen to be in. */
export function anyWorkspaceFor(scope: Scope, locations: Locations): Locations {
  return !SCOPES[scope].inRepository ? { ...locations, workspace: ANY_WORKSPACE } : locations;
}

/** The scripts read so far for the hooks of one file, by what they were read for. */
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

  // A repository must not make us quote the user's files.
  const mayRead = (path: string): boolean => !SCOPES[scope].inRepository || isWithin(realPath(path), workspace);
  const line = shellPiece(shellTextOf(handler, workspace));
  const search = { workspace, home, wanted: (): boolean => true };
  const { named } = findScripts(handler, { ...search, read: () => undefined });
  // What a script loads depends on the folder that it is started in.
  const folders = [...new Set(line.commands.map(({ cwd }) => cwd))];
  // A file that only a comment loads is no part of the hook.
  const read = (path: string): string | undefined => {
    const text = mayRead(path) ? tryReadText(path) : undefined;
    return text && withoutComments(text, languageOfFile(path, text));
  };
  const scripts = cache.getOrInsertComputed(JSON.stringify([workspace, named, folders]), () =>
    findScripts(handler, { ...search, read }).texts.map(pieceOf),
  );
  return { line, pieces: [line, ...scripts], named };
}

/** A program that stands in shell text, as the argument of `bash -c` or `node -e` does. */
type Embedded = Pick<CodePiece, "text" | "code">;

function embedded(given: string | undefined, language: Language | undefined): Embedded[] {
  const text = given?.trim();
  return text && language ? [{ text, code: withoutComments(text, language) }] : [];
}

/** To the shell, the comments of an embedded program are part of a string. Between double quotes, that has escapes. */
function withoutCommentsOf(shell: string, { text, code }: Embedded): string {
  const escaped = (part: string): string => part.replace(/["$`]/g, "\\$&");
  return text === code ? shell : shell.replace(text, () => code).replace(escaped(text), () => escaped(code));
}
