/** How an agent's own hooks differ from hookcage's, as far as `import` must translate them or warn. */
export interface ImportRules {
  /** Set when a hook without a timeout gets 600 seconds, as under Claude Code. */
  readonly waitsLongest?: true;
  /** Fields that the agent ignores, and that would take effect in hookcage if they were imported. */
  readonly ignoredFields?: readonly string[];
  /** Fields of a handler or its group that hookcage lacks, each with the reason why such a hook is not imported. */
  readonly blockingFields?: Readonly<Record<string, string>>;
  /** Set when "allow" from a hook means only that it has no objection. */
  readonly allowApprovesNothing?: true;
  /** Variables whose `$NAME` the agent replaces in a command with a quoted path, even between quotes. */
  readonly pastesVariables?: readonly string[];
  /** A second variable in which the agent gives hooks the workspace's path. */
  readonly otherProjectVariable?: string;
  /** The fields of an event that the agent also puts in a hook's environment. */
  readonly eventVariables?: readonly string[];
  /** Set when exit codes above 2 block as well. */
  readonly higherExitCodesBlock?: true;
  /** Translates a matcher to Claude Code's terms. `event` is already Claude Code's name. */
  matcher?(matcher: Matcher, event: string): string;
  /** The inverse of `matcher`. */
  nativeMatcher?(matcher: string): string;
  /** The names that hooks see in place of `word`, if `word` is the agent's own name for a tool or an event. */
  namesFor?(word: string): readonly string[] | undefined;
}

export interface Matcher {
  readonly text: string;
  /** The names in the matcher, if it has only names, anchors and brackets. */
  readonly names: readonly string[] | undefined;
  /** Whether Claude Code would read the matcher as a list of exact names. */
  readonly isList: boolean;
}
