/** What becomes of a hook at one event. */
export type Action =
  | "run"
  /** It is not for this event: see `mismatch`. */
  | "none"
  /** An identical hook runs in its place. */
  | "duplicate"
  /** It is not approved, or cannot be started. */
  | "skip"
  /** It is a guard that cannot run, so the tool call is held. */
  | "hold";
