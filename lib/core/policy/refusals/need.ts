import type { Grants } from "../../config/grants.ts";

/** A refusal as people are told of it. */
export interface Need {
  /** The same on every run, also where a file's name is not. */
  readonly id: string;
  /** Such as "write ~/.claude/visits". */
  readonly action: string;
  /** What would allow it. Where hookcage proposes nothing, `advice` says why. */
  readonly grants?: Grants;
  readonly advice?: string;
}
