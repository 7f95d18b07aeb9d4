import { join } from "node:path";
import { isWithin } from "../../base/system/paths.ts";
import { PROFILES } from "../hosts/profiles.ts";
import { closedCheckouts, type Locations, openCheckouts } from "../workspace/locations.ts";
import type { ApprovedCode } from "./approved-code.ts";

/** Where people and their tools keep worktrees, besides each agent's own folder for them. */
const COMMON_WORKTREES_FOLDER = ".worktrees";

/** One hook's approved code in each checkout that it can reach. Says which one decides where checkouts are nested. */
export class ApprovedCheckouts {
  /** Outermost first. */
  readonly all: readonly ApprovedCode[];
  /** The open worktrees in a folder that is there for them. A pin such as `.claude` must not hide all that they hold. */
  readonly #apart: readonly ApprovedCode[];

  constructor(code: ApprovedCode, locations: Locations) {
    const open = code.inEach(openCheckouts(locations));
    const reached = closedCheckouts(locations)?.flatMap((folder) => code.reachingInto(folder) ?? []) ?? [];
    this.all = [...open, ...reached].sort((one, other) => one.workspace.length - other.workspace.length);
    this.#apart = open.filter((inner) =>
      open.some((outer) => outer !== inner && isInWorktreesFolder(inner.workspace, outer.workspace)),
    );
  }

  /** Those that have a say at a path, outermost first. */
  around(path: string): ApprovedCode[] {
    const around = this.all.filter(({ workspace }) => isWithin(path, workspace));
    const apart = around.findLastIndex((code) => this.#apart.includes(code));
    return apart > 0 ? around.slice(apart) : around;
  }
}

function isInWorktreesFolder(inner: string, outer: string): boolean {
  const folders = [COMMON_WORKTREES_FOLDER, ...PROFILES.flatMap(({ worktreesFolder }) => worktreesFolder ?? [])];
  return folders.some((folder) => isWithin(inner, join(outer, folder)));
}
