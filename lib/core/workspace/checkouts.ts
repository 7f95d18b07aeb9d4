// A repository can have several checkouts: the main one and its linked worktrees. Path rules apply in all of them.

import { isWithin } from "../../base/system/paths.ts";
import type { Locations } from "./locations.ts";

/** A path as rules see it. */
export interface Place {
  readonly checkout: string;
  /** The path from the checkout's root. Empty for the root itself. */
  readonly relative: string;
}

/** Finds the innermost of `checkouts` that holds an absolute path. */
export function locate(path: string, checkouts: readonly string[]): Place | undefined {
  let checkout: string | undefined;
  for (const each of checkouts) if (isWithin(path, each) && each.length > (checkout?.length ?? 0)) checkout = each;
  return checkout === undefined
    ? undefined
    : { checkout, relative: path.slice(checkout === "/" ? 1 : checkout.length + 1) };
}

/** The checkouts that an event is about: the workspace, and the worktrees that the agent stands in or names. */
export function openCheckouts({ workspace, worktrees = [] }: Locations): string[] {
  return [workspace, ...worktrees];
}

/** The other checkouts, which a sandbox does not open. */
export function closedCheckouts(locations: Locations): string[] | undefined {
  const open = openCheckouts(locations);
  return locations.checkouts?.filter((folder) => !open.includes(folder));
}

/** Where hooks start. */
export function workingFolderOf({ workspace, workingFolder }: Locations): string {
  return workingFolder ?? workspace;
}

/** Whether a real path came with the repository, or can be written by its hooks. */
export function isRepositoryContent(path: string, locations: Locations): boolean {
  return openCheckouts(locations).some((folder) => isWithin(path, folder) && !isWithin(locations.home, folder));
}
