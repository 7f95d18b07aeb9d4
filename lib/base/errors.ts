/** A failure the user can act on. Its message names the file, the cause and the next command; no stack is shown. */
export class HookcageError extends Error {
  override readonly name = "HookcageError";
  /** The command that the message suggests, if passed as `run`. A caller then need not suggest another. */
  readonly run: string | undefined;

  constructor(message: string, { run, ...options }: ErrorOptions & { run?: string } = {}) {
    super(run ? `${message}. Run: ${run}` : message, options);
    this.run = run;
  }
}

/** A command line that cannot be understood. */
export class UsageError extends HookcageError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether `error` is a system error with one of `codes`, such as `ENOENT`. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

/** Gives `undefined` if `read` throws. Only for a caller to whom every kind of failure means the same. */
export function attempt<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
