import { Reader } from "./reader.ts";
import { ShellState } from "./state.ts";

/** One simple command that a shell line would run. */
export interface ShellCommand {
  /** The program's name without its folder: `rm` for `/bin/rm`. Empty for a lone redirection. */
  readonly program: string;
  /** The program as written, then its arguments, unquoted. An expansion whose value is unknown stays as written. */
  readonly argv: readonly string[];
  /** The folder it would run in, following earlier `cd` commands. */
  readonly cwd: string;
  readonly redirects: readonly { readonly operator: string; readonly target: string }[];
  /** Its standard input, when that is a here-document, a here-string or piped from `echo`, `printf` or `cat`. */
  readonly input: string | undefined;
  /** The words with an unquoted wildcard, which the shell would match against file names. */
  readonly globs: readonly string[];
  /** The last 32 variables that the line exports to the command, as with `CI=1 npm test`, `env` or `export`. */
  readonly environment: Readonly<Record<string, string | undefined>>;
  /** True if a runner starts it in a container or on another machine, where paths name other files. */
  readonly remote?: true;
}

export interface FileUse {
  /** Absolute, with links and `..` left as they were written. */
  readonly path: string;
  /** An unknown program is assumed to `write`. `replace` also affects everything beneath a folder. */
  readonly access: "read" | "write" | "replace";
}

export interface ShellOptions {
  /** The folder the line starts in. */
  readonly cwd?: string;
  /** The top of the repository, for `$(git rev-parse --show-toplevel)`. */
  readonly root?: string;
  /** Variables whose values are known. `HOME` also expands `~`. */
  readonly variables?: Readonly<Record<string, string>>;
  /** Also lists the commands behind runners such as `npx`, `uv run`, `docker exec` and `ssh`. */
  readonly runners?: boolean;
}

export interface ShellLine {
  readonly commands: readonly ShellCommand[];
  /** False when the line has a syntax error, or is too long or too deeply nested, so that commands may be missing. */
  readonly complete: boolean;
}

const LONGEST_LINE = 1 << 20;

/**
 * Lists the commands in a shell line without running anything: those in lists, pipelines, functions and
 * substitutions, and those behind wrappers. `sudo rm x` gives both `sudo rm x` and `rm x`.
 */
export function readShell(line: string, options: ShellOptions = {}): ShellLine {
  const { cwd = "/", root, variables = {}, runners = false } = options;
  if (line.length > LONGEST_LINE) return { commands: [], complete: false };
  const spacedPaths = [cwd, root ?? "", ...Object.values(variables)].filter((path) => /\s/.test(path));
  const allowance = LONGEST_LINE + 8 * line.length;
  const state = new ShellState({ root, spacedPaths, globs: new Set(), printed: new Map(), allowance }, cwd);
  for (const [name, value] of Object.entries(variables)) state.set(name, value);

  const reader = new Reader(runners);
  try {
    reader.read(line, state);
  } catch (error) {
    // A limit was reached, or the stack ran out.
    if (!(error instanceof RangeError)) throw error;
    reader.complete = false;
  }
  return { commands: reader.commands, complete: reader.complete };
}
