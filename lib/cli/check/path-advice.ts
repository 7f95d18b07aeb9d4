import { dirname } from "node:path";
import { lstat, realPath } from "../../base/system/files.ts";
import { abbreviatePath, ancestry, isWithin } from "../../base/system/paths.ts";
import { snippet } from "../../core/config/diagnostic.ts";
import { expandGrant } from "../../core/sandbox/policy/granted-paths.ts";
import { isRepositoryContent } from "../../core/sandbox/policy/request.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import type { Forecast } from "./grant-for.ts";
import type { PredictedNeed } from "./needs.ts";
import type { PathUse } from "./opened-paths.ts";

export type SeenUse = PathUse & Pick<PredictedNeed, "script">;

/** Of the paths that a hook opens, those that the sandbox would refuse it. */
export async function predictPathNeeds(
  uses: readonly SeenUse[],
  forecast: Forecast,
  locations: Locations,
): Promise<PredictedNeed[]> {
  // Widest first, so that a folder's grant makes those of the files in it unnecessary.
  const sorted = uses
    .map(knownPart)
    .filter(({ path }) => !/^\/((dev|proc|sys)(\/|$)|$)/.test(path))
    .sort((a, b) => b.access.localeCompare(a.access) || a.path.length - b.path.length || +a.mayBeFile - +b.mayBeFile);
  const proposed = new Set<string>();
  const needs: PredictedNeed[] = [];
  for (const use of sorted) {
    if ([...ancestry(use.path)].some((path) => proposed.has(path))) continue;
    const remedy = await remedyFor(use, forecast, locations);
    if (remedy?.grants) proposed.add(use.path);
    for (const grant of remedy?.grants?.write ?? []) proposed.add(expandGrant(grant, locations));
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
  forecast: Forecast,
  locations: Locations,
): Promise<Pick<PredictedNeed, "grants" | "advice"> | undefined> {
  const { path, access, mayBeFile } = use;
  const { workspace, home } = locations;
  const needed = await forecast.grantFor(use);
  if (needed === "none") return undefined;
  if (
    needed === access &&
    /^(\/var)?\/tmp(\/|$)/.test(path) &&
    !isWithin(path, home) &&
    !isRepositoryContent(path, locations)
  )
    return { advice: "Use $TMPDIR, which hooks share for the session. If another program needs the file, grant it." };

  const target = realPath(path);
  const isFolder = lstat(target)?.isDirectory() ?? (access === "write" && !mayBeFile);
  const { grants, advice = "no grant opens it" } = await forecast.needAfter({
    kind: access,
    target,
    isFolder,
    isLiteral: true,
  });
  const asWritten = { [access]: [abbreviatePath(path, workspace, home) + (isFolder && path !== home ? "/" : "")] };
  // A grant opens the links in its own spelling, and no others that lead there.
  if (grants && needed !== "impossible") return { grants: target !== path && needed === access ? asWritten : grants };
  const refusal = `No grant is proposed, as ${advice}.`;
  if (needed === access)
    return { advice: `${refusal} If the hook must have it, add "sandbox": ${snippet(asWritten)}.` };
  return { advice: needed === "workspace" ? `${refusal} For the hook's own data, use $HOOKCAGE_STATE_DIR.` : refusal };
}
