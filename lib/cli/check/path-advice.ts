import { dirname } from "node:path";
import { lstat, realPath } from "../../base/system/files.ts";
import { abbreviatePath, ancestry, isWithin } from "../../base/system/paths.ts";
import { snippet } from "../../core/config/diagnostic.ts";
import { isRepositoryContent } from "../../core/sandbox/policy/request.ts";
import { whyNeverOffered } from "../../core/sandbox/refusals/never-offered.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import type { GrantFor } from "./grant-for.ts";
import type { Need } from "./needs.ts";
import type { PathUse } from "./opened-paths.ts";

export type SeenUse = PathUse & Pick<Need, "script">;

/** Of the paths that a hook opens, those that the sandbox would refuse it. */
export async function pathNeeds(uses: readonly SeenUse[], grantFor: GrantFor, locations: Locations): Promise<Need[]> {
  // Widest first, so that a folder's grant makes those of the files in it unnecessary.
  const sorted = uses
    .map(knownPart)
    .filter(({ path }) => !/^\/((dev|proc|sys)(\/|$)|$)/.test(path))
    .sort((a, b) => b.access.localeCompare(a.access) || a.path.length - b.path.length || +a.mayBeFile - +b.mayBeFile);
  const proposed = new Set<string>();
  const needs: Need[] = [];
  for (const use of sorted) {
    if ([...ancestry(use.path)].some((path) => proposed.has(path))) continue;
    const remedy = await remedyFor(use, grantFor, locations);
    if (remedy?.grants) proposed.add(use.path);
    const action = `${use.access}s ${abbreviatePath(use.path, locations.workspace, locations.home)}`;
    if (remedy) needs.push({ action, script: use.script, ...remedy });
  }
  return needs;
}

/** Of a path such as `~/logs/$DATE.txt`, the folder that is the same on every run. */
function knownPart(use: SeenUse): SeenUse {
  const computed = use.path.search(/[$`*?{]/);
  return computed < 0 ? use : { ...use, path: dirname(`${use.path.slice(0, computed)}_`), mayBeFile: false };
}

async function remedyFor(
  use: PathUse,
  grantFor: GrantFor,
  locations: Locations,
): Promise<Pick<Need, "grants" | "advice"> | undefined> {
  const { path, access, mayBeFile } = use;
  const { workspace, home } = locations;
  const needed = await grantFor(use);
  if (needed === "none") return undefined;
  if (needed === "impossible") return { advice: "That is hookcage's own, and no grant opens it." };
  if (needed === "workspace") {
    return { advice: 'That path is protected. Use $HOOKCAGE_STATE_DIR, or add "sandbox": { "workspace": "full" }.' };
  }

  const shown = abbreviatePath(path, workspace, home);
  const grant = `"sandbox": ${snippet({ [access]: [shown] })}`;
  if (!isRepositoryContent(path, locations)) {
    if (!isWithin(path, home) && /^(\/var)?\/tmp(\/|$)/.test(path)) {
      return { advice: "Use $TMPDIR, which hooks share for the session. If another program needs the file, grant it." };
    }
    const objection = whyNeverOffered(realPath(path), access, { locations, environment: process.env });
    if (objection) return { advice: `No grant is proposed, as ${objection}. If the hook must have it, add ${grant}.` };
  }
  return { grants: { [access]: [access === "write" && !mayBeFile && !lstat(path) ? `${shown}/` : shown] } };
}
