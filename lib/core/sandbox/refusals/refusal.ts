/** Something that a hook tried, that its policy refused, and that would have worked outside the sandbox. */
export interface Refusal {
  readonly kind: "read" | "write" | "socket" | "network" | "call";
  /** A real path, a host with or without its port, or for a system call what it does, such as "trace a process". */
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

export const SENDING_UDP = "send a UDP packet";
/** Refused only where the kernel cannot keep a listener private. */
export const LISTENING = "listen on a port";
