// One connection carries one event, in four messages:
//
// 1. The client sends a `Greeting`.
// 2. The engine sends a `Welcome`, or declines by hanging up.
// 3. The client sends the event. Until then nothing has run, and the client may still answer the event itself.
// 4. The engine sends a `HostReply`.
//
// While the client waits for the reply, any byte from it, or its end, tells the engine to stop the hooks.

import { tryReadLink } from "../../base/system/files.ts";
import { makeMemoryFile } from "../../base/system/memory-files.ts";

export interface Greeting {
  /** The arguments of `hookcage run`. */
  readonly words: readonly string[];
  readonly pass: string | undefined;
}

export interface Welcome {
  readonly deadlineSeconds: number;
}

/** Makes a new engine's standard input: an empty file in memory, whose random name is the engine's pass. */
export function makePassFile(): number {
  return makeMemoryFile(crypto.randomUUID(), Buffer.alloc(0), 0o600, true);
}

/**
 * The kernel names a process's open files only to processes of the same user that are no more confined. So a client
 * that knows the pass is in no Landlock sandbox, which is the one kind that /proc does not show.
 */
export function passOf(engine: number): string | undefined {
  const name = tryReadLink(`/proc/${engine}/fd/0`);
  return typeof name === "string" ? name : undefined;
}

/** How long either side waits for the other's first message. The event then runs in the client. */
export const GREETING_PATIENCE_MS = 250;
/** How long either side waits for the rest of a message that has begun. */
export const TRANSFER_PATIENCE_MS = 5000;

/** A larger event runs in the client, so that the memory it needs is given back at once. */
export const LARGEST_EVENT = 1 << 20;
