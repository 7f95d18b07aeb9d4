// One connection carries one event, in four messages:
//
// 1. The client sends a `Greeting`.
// 2. The engine sends a `Welcome`, or declines by hanging up.
// 3. The client sends the event. Until then nothing has run, and the client may still answer the event itself.
// 4. The engine sends a `HostReply`.
//
// While the client waits for the reply, any byte from it, or its end, tells the engine to stop the hooks.

export interface Greeting {
  /** The arguments of `hookcage run`. */
  readonly words: readonly string[];
  readonly pass: string | undefined;
}

export interface Welcome {
  readonly deadlineSeconds: number;
}

/**
 * The engine's variable that holds its pass, a random text. The kernel shows a process's variables only to processes of
 * the same user that are no more confined, so knowing the pass rules out a Landlock sandbox, which /proc does not show.
 */
export const PASS_VARIABLE = "HOOKCAGE_PASS";

/** How long either side waits for the other's first message. The event then runs in the client. */
export const GREETING_PATIENCE_MS = 250;
/** How long either side waits for the rest of a message that has begun. */
export const TRANSFER_PATIENCE_MS = 5000;

/** A larger event runs in the client, so that the memory it needs is given back at once. */
export const LARGEST_EVENT = 1 << 20;
