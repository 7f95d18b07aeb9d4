/** Whose hook file it is. */
export type Scope = "user" | "repo";

export interface ScopePowers {
  readonly title: string;
  /** Whether it comes with a clone. Its paths then start at the workspace, and its code must lie inside. */
  readonly inRepository: boolean;
  /** Whether its hooks run only as a person approved them. */
  readonly needsApproval: boolean;
  /** Whether it may hold the settings, which apply to the hooks of every file. */
  readonly holdsSettings: boolean;
  /** Whether `"canApprove"` counts, which lets a hook approve or rewrite a tool call. */
  readonly mayApproveCalls: boolean;
  /** Whether `"sandbox": "off"` counts. */
  readonly mayLeaveSandbox: boolean;
}

/** Who may do what. */
export const SCOPES: Readonly<Record<Scope, ScopePowers>> = {
  user: {
    title: "User hooks",
    inRepository: false,
    needsApproval: false,
    holdsSettings: true,
    mayApproveCalls: true,
    mayLeaveSandbox: true,
  },
  repo: {
    title: "Repository hooks",
    inRepository: true,
    needsApproval: true,
    holdsSettings: false,
    mayApproveCalls: false,
    mayLeaveSandbox: false,
  },
};
