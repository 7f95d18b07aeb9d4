import { dirname } from "node:path";
import type { Environment } from "../../base/system/environment.ts";
import { realPath } from "../../base/system/files.ts";
import { sourceOfExtension } from "../config/extension-sources.ts";
import { withPreapprovals } from "../config/organisation.ts";
import type { Source } from "../config/source.ts";
import type { Extension } from "../hosts/claude/extensions.ts";
import { storeTakeover, type Takeover } from "../hosts/claude/takeover.ts";
import { type Locations, locationsFor } from "../workspace/locations.ts";

/** Where the session runs that the bridge asks about. */
export interface Surroundings {
  readonly locations: Locations;
  /** Where Claude Code was started. */
  readonly projectFolder: string;
  readonly userFolder: string;
}

export function surroundingsOfBridge(bridgeFolder: string, environment: Environment): Surroundings {
  const projectFolder = realPath(environment.CLAUDE_PROJECT_DIR || process.cwd());
  const locations = locationsFor(projectFolder, environment);
  return { locations, projectFolder, userFolder: realPath(dirname(dirname(bridgeFolder))) };
}

export function sourceOf(extension: Extension, { locations, userFolder }: Surroundings): Source {
  return withPreapprovals(sourceOfExtension(extension, userFolder, locations));
}

/** Stores what hookcage takes over, and gives the name by which the bridge hands it back. */
export function takeOver(
  taken: Omit<Takeover, "workspace" | "userFolder">,
  { locations: { workspace, stateFolder }, userFolder }: Surroundings,
): string {
  return storeTakeover({ workspace, userFolder, ...taken }, stateFolder);
}
