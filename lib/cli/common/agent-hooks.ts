import { join } from "node:path";
import { realPath } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { SourceOptions } from "../../core/config/sources.ts";
import { hasBridge } from "../../core/hosts/claude/bridge-place.ts";
import { isManaged } from "../../core/hosts/claude/drop-in.ts";
import { extensionsFor } from "../../core/hosts/claude/extensions.ts";
import { profile } from "../../core/hosts/claude/profile.ts";
import { extensionsSeenIn, type Takeover } from "../../core/hosts/claude/takeover.ts";
import type { Locations } from "../../core/workspace/locations.ts";

/** Which of Claude Code's own hooks a session here would hand to hookcage. */
export function takenFromClaude(locations: Locations): SourceOptions {
  if (isManaged()) return { managed: true };
  return hasBridge(profile.folder(locations.home, process.env)) ? { takeover: takeoverHere(locations) } : {};
}

/** All that the bridge would take over here, were every skill and subagent active. */
export function takeoverHere({ home, workspace, stateFolder }: Locations): Takeover {
  const userFolder = realPath(profile.folder(home, process.env));
  // Old versions of a plugin stay in the cache for a while.
  const seen = extensionsSeenIn(workspace, stateFolder).filter(
    ({ path }) => !isWithin(path, join(userFolder, "plugins/cache")),
  );
  const all = [...seen, ...extensionsFor(userFolder, workspace)];
  return { workspace, userFolder, extensions: [...new Map(all.map((each) => [realPath(each.path), each])).values()] };
}
