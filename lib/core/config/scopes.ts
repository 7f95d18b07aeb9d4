/** Whose hook file it is. */
export type Scope = "org" | "user" | "repo" | "pack";

export interface ScopePowers {
  readonly title: string;
  /** How a message names such a file. */
  readonly file: string;
  /** The top-level fields that the file may declare, besides hooks and settings. */
  readonly declares: readonly string[];
  /** Whether the file's hooks ignore the user's settings, and cannot be disabled or paused. */
  readonly overrulesUser: boolean;
  /** Whether it comes with a clone. Its paths then start at the workspace, and its code must lie inside. */
  readonly inRepository: boolean;
  /** Whether its hooks run only as a person approved them. */
  readonly needsApproval: boolean;
  /** Whether it may hold the settings, which apply to the hooks of every file. */
  readonly mayHaveSettings: boolean;
  /** Whether the file may say `"canApprove"`, which lets a hook approve or rewrite a tool call. */
  readonly mayApproveCalls: boolean;
  /** Whether `"sandbox": "off"` counts. */
  readonly mayLeaveSandbox: boolean;
}

/** Who may do what. */
export const SCOPES: Readonly<Record<Scope, ScopePowers>> = {
  org: {
    title: "Organisation hooks",
    file: "the organisation's file",
    declares: ["limits", "trust", "audit"],
    overrulesUser: true,
    inRepository: false,
    needsApproval: false,
    mayHaveSettings: false,
    mayApproveCalls: true,
    mayLeaveSandbox: true,
  },
  user: {
    title: "User hooks",
    file: "your own hook file",
    declares: ["extends"],
    overrulesUser: false,
    inRepository: false,
    needsApproval: false,
    mayHaveSettings: true,
    mayApproveCalls: true,
    mayLeaveSandbox: true,
  },
  repo: {
    title: "Repository hooks",
    file: "a repository's file",
    declares: ["required", "extends"],
    overrulesUser: false,
    inRepository: true,
    needsApproval: true,
    mayHaveSettings: false,
    mayApproveCalls: false,
    mayLeaveSandbox: false,
  },
  // A pack that the user file or Claude Code names. A repository's packs count as part of the repository's file.
  pack: {
    title: "Pack",
    file: "a pack",
    declares: [],
    overrulesUser: false,
    inRepository: false,
    needsApproval: true,
    mayHaveSettings: false,
    mayApproveCalls: false,
    mayLeaveSandbox: false,
  },
};
