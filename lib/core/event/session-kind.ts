export const SESSION_KINDS = ["desk", "board", "station", "child"] as const;

export type SessionKind = (typeof SESSION_KINDS)[number];

export interface SessionOptions {
  /** Hooks run only in a person's own `desk` session, which is the default. */
  readonly sessionKind?: SessionKind;
  /** Whether the agent's commands run as a separate user. If so, hooks stay off: they have the person's rights. */
  readonly toolsUser?: boolean;
}

/** The reason that hooks must not run in this session, or `undefined` if they may. */
export function whyNoHooks({ sessionKind = "desk", toolsUser }: SessionOptions): string | undefined {
  if (sessionKind !== "desk") return `Hooks run only in a desk session, and this is a ${sessionKind} session.`;
  return toolsUser ? "Hooks do not run when the agent's commands run as a separate user." : undefined;
}
