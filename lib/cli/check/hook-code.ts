import type { ShellCommand } from "../../base/shell/commands.ts";
import { withoutComments } from "../../base/shell/comments.ts";
import { inlineCode } from "../../base/shell/inline-code.ts";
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
    const code = withoutComments(text, "shell");
    const evaluated = commands.flatMap(({ argv, input }) => evaluatedText(argv, input) ?? []);
    const shell = [code, ...evaluated.map((inner) => withoutComments(inner, "shell"))];
    const foreign = commands.flatMap((command) => withoutComments(inlineCode(command), "other") || []);
    return { path: script?.path, text, code, commands, shell, foreign };
  };
  const pieceOf = (script: Script): CodePiece => {
    const { path, text, language } = script;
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
  const read = (path: string): string | undefined => (mayRead(path) ? tryReadText(path) : undefined);
  const scripts = cache.getOrInsertComputed(JSON.stringify([workspace, named, folders]), () =>
    findScripts(handler, { ...search, read }).texts.map(pieceOf),
  );
  return { line, pieces: [line, ...scripts], named };
}
