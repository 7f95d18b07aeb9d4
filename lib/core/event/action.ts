/** What becomes of a hook at one event. */
export type Action =
  | "run"
  /** It is not for this event: see `mismatch`. */
  | "none"
  /** Its entry says `"enabled": false`. */
  | "off"
  /** An identical hook runs in its place. */
  | "duplicate"
  /** It is not approved, is disabled or paused, or cannot be started. */
  | "skip"
  /** It is a guard that cannot run, so the tool call is held. */
  | "hold";
