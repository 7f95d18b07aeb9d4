/** How `install` makes an agent call hookcage. */
export interface Registration {
  /** The events that are harmless to answer, in the agent's spelling. */
  readonly events: readonly string[];
  /** In seconds, where the agent allows less than a hook's longest timeout needs. */
  readonly timeouts?: Readonly<Record<string, number>>;
  /** The fields beside `type`, `command` and `timeout`. `guard` is whether a failure of hookcage must stop a tool call. */
  handlerFields?(guard: boolean): object;
  /** What follows the call in the shell, for an agent that makes the wrong thing of a failure. */
  onFailure?(guard: boolean): string | undefined;
  /** Set when the user file is hookcage's alone: the fields that it needs beside `hooks`. */
  readonly ownFile?: Readonly<Record<string, unknown>>;
  /** A handler of any other type can make the agent drop every hook in the file. */
  readonly handlerTypes?: readonly string[];
  /** Set when the agent ignores a file that is not plain JSON, with whether it can at least skip a byte order mark. */
  readonly plainJson?: { readonly byteOrderMark: boolean };
  /** For an agent that silently skips a handler until the user approves it, by its content and place. */
  unapproved?(hooksFile: string, handlers: readonly PlacedHandler[]): PlacedHandler[];
  /** Whether `install --managed` can take over all of its hooks. */
  readonly managed?: true;
}

/** A handler in an agent's settings, with its place there. */
export interface PlacedHandler {
  readonly event: string;
  readonly group: number;
  readonly index: number;
  readonly handler: Readonly<Record<string, unknown>>;
}

/** A setting that turns hooks off. */
export interface Switch {
  /** Its path, with dots between the names. */
  readonly setting: string;
  /** The value that turns off every hook, or `listed` for a list of the names of those that are off. */
  readonly offWhen: boolean | "listed";
  /** The name of the file that holds it, when that stands beside the one with the hooks. */
  readonly file?: string;
  /** Set when only earlier versions of the agent read it. */
  readonly former?: true;
}

export function failingClosed(guard: boolean): object {
  return guard ? { onFailure: "block" } : {};
}
