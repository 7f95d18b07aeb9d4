/** What becomes of a hook at one event. */
export type Action =
  | "run"
  /** The hook does not match this event: see `mismatch`. */
  | "none"
  /** The hook's entry says `"enabled": false`. */
  | "off"
  /** An identical hook runs in its place. */
  | "duplicate"
  /** The hook is one of the user's own, which the agent runs itself. */
  | "native"
  /** The hook is unapproved, disabled or paused, or cannot be started. */
  | "skip"
  /** The hook is a guard that cannot run, so the tool call is held. */
  | "hold";
