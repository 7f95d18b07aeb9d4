/** How an agent's own hooks differ from hookcage's, as far as `import` must translate them or warn. */
export interface ImportRules {
  /** Set when a hook without a timeout gets 600 seconds, as under Claude Code. */
  readonly waitsLongest?: true;
  /** Fields that the agent passes over, and that would begin to change the hook if they came along. */
  readonly ignoredFields?: readonly string[];
  /** Fields that hookcage has no counterpart for, each with the reason why such a hook stays. */
  readonly blockingFields?: Readonly<Record<string, string>>;
  /** Set when "allow" from a hook means only that it has no objection. */
  readonly allowApprovesNothing?: true;
  /** Where a command has one of these as `$NAME`, the agent pastes a quoted path, even between quotes. */
  readonly pastesVariables?: readonly string[];
  /** Set when exit codes above 2 block as well. */
  readonly higherExitCodesBlock?: true;
  /** The matcher in Claude Code's terms. `event` is already in them. */
  matcher?(matcher: Matcher, event: string): string;
  /** The inverse of `matcher`. */
  nativeMatcher?(matcher: string): string;
  /** What a hook is told in place of `word`, if that is one of the agent's own names for a tool or an event. */
  namesFor?(word: string): readonly string[] | undefined;
}

export interface Matcher {
  readonly text: string;
  /** The names in it, if it holds nothing else but anchors and brackets. */
  readonly names: readonly string[] | undefined;
  /** Whether Claude Code would take it for a list of exact names. */
  readonly isList: boolean;
}
