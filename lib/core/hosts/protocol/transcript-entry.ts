/** What the person asked, or what the model said. */
export interface TextEntry {
  readonly kind: "prompt" | "answer";
  readonly text: string;
}

/** The tokens of one request to the model. No token is in two of the counts. */
export interface UsageEntry {
  readonly kind: "usage";
  /** Input that was not read from the provider's cache. */
  readonly input: number;
  readonly cached: number;
  /** Includes reasoning. */
  readonly output: number;
}

/** What a transcript says of a tool call, besides its tool and input. */
export interface ToolOutcome {
  readonly kind: "tool";
  /** The result as text. Absent while the call runs. */
  readonly result?: string;
  /** Whether the call was refused, ended in an error, or was a command that did not exit 0. */
  readonly failed: boolean;
}
