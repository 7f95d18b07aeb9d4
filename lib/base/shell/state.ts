import { resolve } from "node:path";
import type { SyntaxNode } from "unbash";

/** Longer values count as unknown, so that `A=$A$A` repeated cannot fill memory. */
const LONGEST_VALUE = 4096;
/** Each export copies those before it, so only the latest are kept. */
const MOST_EXPORTED = 32;

/** What holds for a whole line, in every subshell. */
export interface LineFacts {
  /** What `git rev-parse --show-toplevel` would print. */
  readonly root: string | undefined;
  /** The caller's paths that hold spaces. They stay one word even when unquoted, as the line's author meant. */
  readonly spacedPaths: readonly string[];
  /** The words seen so far with an unquoted wildcard. */
  readonly globs: Set<string>;
  /** What each substitution printed when it was last read. */
  readonly printed: Map<SyntaxNode, string | undefined>;
  /** How many more characters may be read or produced. Variables and `eval` can multiply a line without end. */
  allowance: number;
}

interface FolderStack {
  readonly folder: string;
  readonly below: FolderStack | undefined;
}

/** What is known of one shell at one point in a line. */
export class ShellState {
  readonly #variables = new Map<string, string | undefined>();
  #pushed: FolderStack | undefined;
  /** What the line has exported so far. It is replaced and never changed, so commands and subshells can share it. */
  environment: Readonly<Record<string, string | undefined>>;
  /** After `set -a`. */
  exportsAll: boolean;

  constructor(
    readonly line: LineFacts,
    public cwd: string,
    private readonly parent?: ShellState,
  ) {
    this.environment = parent?.environment ?? {};
    this.exportsAll = parent?.exportsAll ?? false;
  }

  /** A shell whose changes do not reach this one. Nothing is copied, so many subshells cost no more than one each. */
  subshell(): ShellState {
    return new ShellState(this.line, this.cwd, this);
  }

  get(name: string): string | undefined {
    if (name === "PWD") return this.cwd;
    return this.#variables.has(name) ? this.#variables.get(name) : this.parent?.get(name);
  }

  /** `undefined` makes the variable unknown. */
  set(name: string, value: string | undefined): void {
    this.#variables.set(name, value !== undefined && value.length <= LONGEST_VALUE ? value : undefined);
    if (this.exportsAll || Object.hasOwn(this.environment, name)) this.export(name);
  }

  /** Gives a variable to the programs that this shell starts. */
  export(name: string): void {
    const others = Object.entries(this.environment).filter(([other]) => other !== name);
    this.environment = Object.fromEntries([...others.slice(1 - MOST_EXPORTED), [name, this.get(name)]]);
  }

  unexport(name: string): void {
    this.environment = Object.fromEntries(Object.entries(this.environment).filter(([other]) => other !== name));
  }

  changeFolder(path: string): void {
    this.set("OLDPWD", this.cwd);
    this.cwd = this.spend(resolve(this.cwd, path)).slice(0, LONGEST_VALUE);
  }

  pushFolder(path: string): void {
    this.#pushed = { folder: this.cwd, below: this.#pushed };
    this.changeFolder(path);
  }

  popFolder(): void {
    this.changeFolder(this.#pushed?.folder ?? ".");
    this.#pushed = this.#pushed?.below;
  }

  /**
   * Counts `text` against the line's allowance and gives it back.
   * @throws RangeError once that is used up.
   */
  spend(text: string): string {
    this.line.allowance -= text.length + 1;
    if (this.line.allowance < 0) throw new RangeError("The line expands too far");
    return text;
  }
}
