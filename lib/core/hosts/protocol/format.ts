/** One program's way of writing hooks. Each optional field is a way in which it differs from hookcage's own. */
export interface HookFormat {
  /** What `check --json` calls it. */
  readonly name: string;
  readonly title: string;
  /** Matches the paths of its files. The first group, if any, is the folder that such a file serves. */
  readonly paths: RegExp;
  /** Set for the hook file of an installable package, with the path of its manifest from the folder above the file's. */
  readonly packaged?: { readonly kind: string; readonly manifest: string };
  /** Ends the path of a file that people expect the agent to read, and that it does not. */
  readonly unreadFile?: { readonly suffix: string; readonly fix: string };
  /** What gives away a file in no telling place: a word in it, or its events and whether it has a `version`. */
  readonly telltale?: { readonly word: string } | { readonly versioned: boolean };
  readonly events: readonly string[];
  /** Keys of `hooks` that are settings and not events. */
  readonly settings?: readonly string[];
  /** Handler fields that it has and hookcage has not. */
  readonly fields?: readonly string[];
  /** Group fields besides `matcher` and `hooks`. */
  readonly groupFields?: readonly string[];
  /** Whether handlers stand directly in an event's list. */
  readonly flat?: true;
  /** Whether `timeout` counts milliseconds. */
  readonly milliseconds?: true;
  /** Set when its matchers follow rules other than Claude Code's. */
  readonly ownMatchers?: {
    /** Finds the syntax that its regular expressions have and JavaScript's have not. */
    readonly extraSyntax?: RegExp;
    /** Set when its matchers do not know Claude Code's tool names: what to write instead. */
    readonly toolNamesFix?: string;
  };
  /** The variables that only hooks in this format get, and what to tell another hook that reads one. */
  readonly ownVariables?: { readonly prefix: string; readonly fix: string };
  /** What to write in place of each variable that other agents set and this one does not. */
  readonly missingVariables?: Readonly<Record<string, string>>;
}
