/** Something that a hook tried, that its policy refused, and that would have worked outside the sandbox. */
export interface Refusal {
  readonly kind: "read" | "write" | "network";
  /** A real path. For the network, a name, an address with its port, or `LISTENING`. */
  readonly target: string;
  /** Whether the path is a folder, or was to become one. */
  readonly isFolder?: boolean;
  /** Whether the file had to be new, as one with a made-up name has. */
  readonly isExclusive?: boolean;
  /** Set when the cause is not the path, so that granting that would not help. */
  readonly barrier?: Barrier;
}

/** What the sandbox refuses wherever it is tried. */
export type Barrier = "attribute" | "depth" | "device" | "modes" | "move" | "pipe" | "set-id" | "terminal";

/** The target of a hook that tried to accept connections. */
export const LISTENING = "listening";
