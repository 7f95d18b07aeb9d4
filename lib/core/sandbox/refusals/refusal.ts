/** Something that a hook tried, that its policy refused, and that would have worked outside the sandbox. */
export interface Refusal {
  readonly kind: "read" | "write" | "network";
  /** A real path. For the network: a host name, a host with its port, or `LISTENING`. */
  readonly target: string;
  /** Whether the path is a folder, or was to become one. */
  readonly isFolder?: boolean;
  /** Whether the file was opened with `O_EXCL`, as a temporary file with a random name is. */
  readonly isExclusive?: boolean;
  /** Set when the cause is not the path, so that granting the path would not help. */
  readonly barrier?: Barrier;
}

/** Kinds of refusal that no grant lifts. */
export type Barrier = "attribute" | "depth" | "device" | "modes" | "move" | "pipe" | "set-id" | "terminal";

/** The target of a hook that tried to accept connections. */
export const LISTENING = "listening";
