import { join } from "node:path";
import type { ProtectedNames } from "../../sandbox/cage/permissions.ts";
import { locate, openCheckouts } from "../../workspace/checkouts.ts";
import type { Locations } from "../../workspace/locations.ts";

/**
 * The protected paths of the workspace and of each open worktree. A relative path in the workspace's settings is run in
 * whichever checkout the agent is in, so it is protected in all of them.
 */
export function acrossCheckouts(
  locations: Locations,
  namesIn: (locations: Locations) => ProtectedNames,
): ProtectedNames {
  const { workspace, worktrees = [] } = locations;
  const own = namesIn(locations);
  if (worktrees.length === 0) return own;
  const all = [own, ...worktrees.map((folder) => namesIn({ ...locations, workspace: folder }))];
  const counterpart = (path: string): string => {
    const place = locate(path, openCheckouts(locations));
    return place ? join(workspace, place.relative) : path;
  };
  return {
    covers: (path, dataFolder) =>
      all.some((names) => names.covers(path, dataFolder)) ||
      own.covers(counterpart(path), dataFolder && counterpart(dataFolder)),
    leadsTo: (path) => all.some((names) => names.leadsTo(path)) || own.leadsTo(counterpart(path)),
    isDataFolder: (path) => all.some((names) => names.isDataFolder(path)),
    isPackageFolder: (path) => all.some((names) => names.isPackageFolder(path)),
  };
}
