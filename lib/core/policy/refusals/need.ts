import type { Grants } from "../../config/grants.ts";

/** What `hookcage allow --also` can give. Each is too much for a plain yes. */
export const SEPARATE_CHOICES = ["envFile", "canApprove", "sockets", "env"] as const;
export type SeparateChoice = (typeof SEPARATE_CHOICES)[number];

/** A refusal as it is reported to the user. */
export interface Need {
  /** The same on every run, even if the file's name changes between runs. */
  readonly id: string;
  /** Such as "write ~/.claude/visits". */
  readonly action: string;
  /** The grants that would allow the action. If hookcage proposes none, `advice` says why. */
  readonly grants?: Grants;
  readonly advice?: string;
  /** A folder to create along with the grants, since the hook itself may not write there. */
  readonly creates?: string;
  /** Why the grants give more than they seem to. */
  readonly warning?: string;
  /** Set if the user must choose these grants separately. */
  readonly choice?: SeparateChoice;
}

export function offer(action: string, grants: Grants, more?: Pick<Need, "warning" | "choice" | "creates">): Need {
  return { id: JSON.stringify(grants), action, grants, ...more };
}

/** The grants that a plain yes gives. */
export function plainGrantsOf(needs: readonly Need[]): Grants[] {
  return needs.flatMap(({ grants, choice }) => (grants && !choice ? grants : []));
}

export const NEEDS_HELPERS = offer("leave work running in the background", { helpers: true });

export const NEEDS_ENV_FILE = offer(
  "write $CLAUDE_ENV_FILE",
  { envFile: true },
  {
    choice: "envFile",
    warning: "this is a full escape from the sandbox, because the agent's shell runs that file unconfined",
  },
);

export const NEEDS_TO_APPROVE: Need = {
  id: "canApprove",
  action: "approve or rewrite a tool call",
  grants: {},
  choice: "canApprove",
  warning: "this is a full escape from the sandbox, because the hook could have the agent run any command unasked",
};

export const NEEDS_VISITORS: Need = {
  id: "listen for connections",
  action: "accept connections from other programs",
  advice: 'its listeners are private to its hook file, and only "network": true opens them',
};
