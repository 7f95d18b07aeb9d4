import { resolve } from "node:path";
import type { SyntaxNode } from "unbash";

/** Longer values count as unknown, so that `A=$A$A` repeated cannot fill memory. */
const LONGEST_VALUE = 4096;
/** Only this many of the latest exports are kept, because each export copies the environment. */
const MOST_EXPORTED = 32;

/** State that a line shares with all its subshells. */
export interface LineFacts {
  /** What `git rev-parse --show-toplevel` would print. */
  readonly root: string | undefined;
  /** The caller's paths that contain spaces. They stay one word even when unquoted, as the line's author meant. */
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
  /** The variables exported so far. Never mutated, only replaced, so commands and subshells can share the object. */
  environment: Readonly<Record<string, string | undefined>>;
  /** True after `set -a`. */
  exportsAll: boolean;
  /** True in a container or on another machine. */
  remote: true | undefined;

  constructor(
    readonly line: LineFacts,
    public cwd: string,
    private readonly parent?: ShellState,
  ) {
    this.environment = parent?.environment ?? {};
    this.exportsAll = parent?.exportsAll ?? false;
    this.remote = parent?.remote;
  }

  /** A child shell whose changes do not affect this one. Variables are not copied, so a subshell is cheap. */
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
   * Counts `text` against the line's allowance, and gives `text` back.
   * @throws RangeError once the allowance is used up.
   */
  spend(text: string): string {
    this.line.allowance -= text.length + 1;
    if (this.line.allowance < 0) throw new RangeError("The line expands too far");
    return text;
  }
}
