/** How `install` makes an agent call hookcage. */
export interface Registration {
  /** The events that are harmless to answer, in the agent's spelling. */
  readonly events: readonly string[];
  /** Set when the agent runs no command hooks. Its user file is then the connector.ts in its folder here, bundled. */
  readonly connector?: true;
  /** Timeouts in seconds, for events at which the agent allows less time than the longest hook may need. */
  readonly timeouts?: Readonly<Record<string, number>>;
  /** The fields beside `type`, `command` and `timeout`. `guard` is whether hookcage's failure must stop the call. */
  handlerFields?(guard: boolean): object;
  /** The shell command to put after `||`, for an agent that would misread hookcage's failure. */
  onFailure?(guard: boolean): string | undefined;
  /** Set when the user file belongs to hookcage alone: the fields that the file needs beside `hooks`. */
  readonly ownFile?: Readonly<Record<string, unknown>>;
  /** The handler types that the agent knows. Any other type can make it drop every hook in the file. */
  readonly handlerTypes?: readonly string[];
  /** For an agent that ignores a whole file in which one event has the wrong shape: whether this value has the right one. */
  takesEvent?(groups: unknown): boolean;
  /** Set when the agent ignores a file that is not plain JSON. The fields say what it tolerates. */
  readonly plainJson?: { readonly byteOrderMark: boolean; readonly comments?: true };
  /** The handlers that the agent silently skips until the user approves their content and position. */
  unapproved?(hooksFile: string, handlers: readonly PlacedHandler[]): PlacedHandler[];
  /** What in the agent's `folder` keeps it from loading the connector, or makes that slow. */
  obstacle?(folder: string): { kind: "switched-off" | "slow-start"; message: string; fix: string } | undefined;
  /** Whether `install --managed` can take over all of the agent's hooks. */
  readonly managed?: true;
}

/** A handler in an agent's settings, with its place there. */
export interface PlacedHandler {
  readonly event: string;
  readonly group: number;
  readonly index: number;
  readonly handler: Readonly<Record<string, unknown>>;
}

export function failingClosed(guard: boolean): object {
  return guard ? { onFailure: "block" } : {};
}

/** Turns any failure of hookcage into exit 2 before a tool, which blocks, and into exit 1 elsewhere, which does not. */
export function exitingPlainly(guard: boolean): string {
  return guard ? "{ echo 'hookcage failed. Run: hookcage doctor' >&2; exit 2; }" : "exit 1";
}
