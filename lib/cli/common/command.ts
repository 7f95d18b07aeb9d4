import type { Host } from "../../core/hosts/protocol/host.ts";

export interface Option {
  readonly summary: string;
  /** The placeholder for its value, which shells complete if it is FILE, FOLDER, EVENT or HOST. A switch has none. */
  readonly value?: string;
  readonly choices?: readonly string[];
  /** The only host that needs the option. It is always accepted, but shown only by `--host NAME --help`. */
  readonly host?: Host["name"];
}

export interface Arguments {
  /** The value of each option given; `true` for a switch. */
  readonly options: Readonly<Record<string, string | true | undefined>>;
  readonly operands: readonly string[];
}

export interface Command {
  /** One line, for the list of commands. */
  readonly summary: string;
  /** Shown by `--help`, under the summary. */
  readonly description?: string;
  /** Whole command lines, shown by `--help`. */
  readonly examples?: readonly string[];
  /** Placeholders, such as `NAME` or `[FILE]`. A final `[ARGS...]` takes all that follows the first operand. */
  readonly operands?: readonly string[];
  /** The values that operands can have, for shells to complete. */
  readonly operandHints?: readonly string[];
  readonly options: Readonly<Record<string, Option>>;
  /** Gives the exit code. Throws a HookcageError for anything the user should fix. */
  run(args: Arguments): number | Promise<number>;
}

/** The exit codes of every command but `run`, whose exit code is part of a host's protocol. */
export const EXIT = { ok: 0, failed: 1, usage: 2 } as const;

export function valueOption({ options }: Arguments, name: string): string | undefined {
  const value = options[name];
  return typeof value === "string" ? value : undefined;
}

/** The options that help and completions show. A host's own options are included only when `host` names it. */
export function listedOptions(options: Command["options"], host?: string): [name: string, option: Option][] {
  const listed = Object.entries(options).filter(([, option]) => option.host === undefined || option.host === host);
  return [...listed, ["help", { summary: "Show this help" }]];
}
