/** One program's way of writing hooks. Each optional field is a way in which it differs from hookcage's own. */
export interface HookFormat {
  /** The format's name in `check --json`. */
  readonly name: string;
  readonly title: string;
  /** Matches the paths of its files. The first group, if any, is the folder that such a file serves. */
  readonly paths: RegExp;
  /** Set for an installable package's hook file. `manifest` is relative to the folder above the hook file's. */
  readonly packaged?: { readonly kind: string; readonly manifest: string };
  /** The path suffix of a file that people wrongly expect the agent to read, and the advice to give them. */
  readonly unreadFile?: { readonly suffix: string; readonly fix: string };
  /** Identifies the format when the path does not: a word in the file, or its events and whether it has a `version`. */
  readonly telltale?: { readonly word: string } | { readonly versioned: boolean };
  readonly events: readonly string[];
  /** Keys of `hooks` that are settings and not events. */
  readonly settings?: readonly string[];
  /** Handler fields that this format has and hookcage lacks. */
  readonly fields?: readonly string[];
  /** Group fields besides `matcher` and `hooks`. */
  readonly groupFields?: readonly string[];
  /** Whether handlers stand directly in an event's list. */
  readonly flat?: true;
  /** Whether `timeout` counts milliseconds. */
  readonly milliseconds?: true;
  /** The `timeout` from which a format that counts seconds reads milliseconds instead. */
  readonly millisecondsFrom?: number;
  /** Set when the format's matchers follow other rules than Claude Code's. */
  readonly ownMatchers?: {
    /** Matches regular expression syntax that this format has and JavaScript lacks. */
    readonly extraSyntax?: RegExp;
    /** Set when matchers do not accept Claude Code's tool names: advice on what to write instead. */
    readonly toolNamesFix?: string;
    /** The names that are Claude Code's and this format's alike. */
    readonly sharedNames?: readonly string[];
  };
  /** The prefix of variables that only this format's hooks get, and the advice for any other hook that reads one. */
  readonly ownVariables?: { readonly prefix: string; readonly fix: string };
  /** What to write in place of each variable that other agents set and this one does not. */
  readonly missingVariables?: Readonly<Record<string, string>>;
}

/** The seconds that a handler's `timeout` stands for. */
export function secondsIn(format: HookFormat | undefined, timeout: number): number {
  return format?.milliseconds || timeout >= (format?.millisecondsFrom ?? Infinity) ? timeout / 1000 : timeout;
}
