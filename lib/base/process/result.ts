/** How much of each stream is kept. */
export const STREAM_LIMIT = 16 << 10;
/** How much is kept of output that may be JSON. The limit is high because a truncated verdict cannot be parsed. */
export const JSON_LIMIT = 16 << 20;

export interface Captured {
  readonly text: string;
  /** Whether `text` is the whole stream. */
  readonly whole: boolean;
  /** The stream from its first line that opens with a brace, or nothing if there is none. */
  readonly json: string;
  readonly jsonIsWhole: boolean;
  /** `bytes` and `sha256` cover the whole stream. */
  readonly bytes: number;
  readonly sha256: string;
}

/** How a hook ended. */
export interface RunResult {
  /** `null` when a signal ended it. */
  readonly exitCode: number | null;
  readonly signal: string | null;
  readonly timedOut: boolean;
  readonly durationMs: number;
  readonly stdout: Captured;
  readonly stderr: Captured;
  /** The JSON form of the verdict that a plugin returned. */
  readonly returned?: Captured;
}
