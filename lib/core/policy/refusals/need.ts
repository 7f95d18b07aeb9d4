import type { Grants } from "../../config/grants.ts";

/** A refusal as it is reported to the user. */
export interface Need {
  /** The same on every run, even if the file's name changes between runs. */
  readonly id: string;
  /** Such as "write ~/.claude/visits". */
  readonly action: string;
  /** The grants that would allow the action. If hookcage proposes none, `advice` says why. */
  readonly grants?: Grants;
  readonly advice?: string;
}
