/** How much of each stream is kept. */
export const STREAM_LIMIT = 16 << 10;
/** How much is kept of an answer that may be JSON, since half a verdict is none. */
export const JSON_LIMIT = 16 << 20;

export interface Captured {
  readonly text: string;
  /** Whether `text` is all there was. */
  readonly whole: boolean;
  /** The stream from its first line that opens with a brace, or nothing if there is none. */
  readonly json: string;
  readonly jsonIsWhole: boolean;
  /** These two cover the whole stream. */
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
