// The larger helpers of the API. Each loads its code on first call, since the shell parser alone takes longer to load
// than most plugins take to run. Lazy loading also keeps Bun-only code from loading under Deno.

import type { FileUse, ShellCommand, ShellOptions } from "../../base/shell/commands.ts";
import type { HookContext } from "./define-hook.ts";
import type { AnyEvent } from "./event-types.ts";

/** The cast keeps `deno check` from following a load into code that needs Bun's types. */
type Load = typeof require;

export interface ShellCommands extends ReadonlyArray<ShellCommand> {
  /** False when the line has a syntax error or nests too deeply, so that some commands may be missing. */
  readonly complete: boolean;
}

/**
 * The commands in a shell line, or in a tool call that runs one; other events have none. Looks inside lists, pipelines,
 * substitutions and wrappers such as `sudo` and `bash -c`, and runs nothing. A mere mention in text does not count.
 *
 * @example
 * if (shellCommands(event).some(({ program }) => program === "npm")) return block("This project uses bun");
 */
export function shellCommands(source: string | AnyEvent, options?: ShellOptions): ShellCommands {
  return (require as Load)("./shell-commands.ts").shellCommands(source, options);
}

/**
 * Whether rules in the syntax of `if` cover all that a tool call would do; false when unsure. Approve calls with this,
 * and not with `shellCommands`: `PATH=. ls`, `./ls`, `ls $(x)` and `ls > f` all have the program `ls`.
 * @throws TypeError for a malformed rule, and for a rule with a path, which only `if` can test.
 *
 * @example
 * if (coveredBy(event, ["Bash(ls *)", "Bash(git status)"])) return allow("It only reads.");
 */
export function coveredBy(event: AnyEvent, rules: string | readonly string[]): boolean {
  return (require as Load)("./covered-by.ts").coveredBy(event, rules);
}

/**
 * The files that commands may read or change, judged by their words alone, with wildcards expanded.
 * The list may include words that are not files.
 * @throws RangeError when the wildcards reach more than 100,000 files.
 */
export function shellFiles(commands: readonly ShellCommand[], home: string): FileUse[] {
  return (require as Load)("../../base/shell/file-uses.ts").shellFiles(commands, home);
}

/** Makes a test of whether an absolute path matches any of the globs. The syntax is that of the built-ins' options. */
export function globMatcher(
  globs: readonly string[],
  roots: Pick<HookContext, "home" | "workspace" | "checkouts" | "closedCheckouts">,
): (path: string) => boolean {
  return (require as Load)("../../base/system/glob.ts").globMatcher(globs, roots);
}

export interface FoundFile {
  /** Where the path leads once every link is followed, even if nothing is there yet. */
  readonly path: string;
  readonly kind: "file" | "folder" | "absent";
  /** The path of each link on the way. */
  readonly links: readonly string[];
  /** Identifies a regular file. All names of the file, hard links included, have the same `id`. */
  readonly id: string | undefined;
  /** In bytes, and 0 for all but a regular file. */
  readonly size: number;
}

/** Each function takes an absolute path. What cannot be reached counts as absent. */
export interface FileLookup {
  readonly find: (path: string) => FoundFile;
  readonly list: (folder: string) => string[];
  /** The text of a regular file of up to 1 MiB. */
  readonly read: (path: string) => string | undefined;
}

/** Looks at files without loading `node:fs`. A lookup caches where paths lead, so make a new one for each event. */
export function fileLookup(): FileLookup {
  return (require as Load)("./file-lookup.ts").fileLookup();
}

export interface RunOptions {
  readonly workspace: string;
  /** The program's whole environment. */
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly timeoutMs: number;
}

/**
 * Runs a program from PATH with the plugin's rights, and says whether it succeeded. Programs inside a project are
 * skipped, since a repository or a hook could have put them there. The program starts in `/`, with no input or output.
 */
export function runInstalled(argv: readonly string[], options: RunOptions): Promise<boolean> {
  return (require as Load)("./run-installed.ts").runInstalled(argv, options);
}
