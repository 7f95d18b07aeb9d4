import { dirname, extname, join, relative } from "node:path";
import { lstat, realPath } from "../../base/system/files.ts";
import { abbreviatePath, ancestry, expandPath, isWithin } from "../../base/system/paths.ts";
import { snippet } from "../../core/config/diagnostic.ts";
import type { Grants } from "../../core/config/handler.ts";
import { alwaysProtected } from "../../core/sandbox/policy/protected-paths.ts";
import { isRepositoryContent } from "../../core/sandbox/policy/request.ts";
import { SENSITIVE } from "../../core/sandbox/policy/sensitive-paths.ts";
import { SYSTEM_FOLDERS } from "../../core/sandbox/policy/system-paths.ts";
import { isPrivate, type Locations } from "../../core/workspace/locations.ts";
import type { Need } from "./needs.ts";
import type { PathUse } from "./reach.ts";

export type SeenUse = PathUse & Pick<Need, "script">;

/** Under the home folder: what something unconfined runs or obeys later. */
const OBEYED_LATER =
  /^\.((bash|zsh)\w*|z?profile|gitconfig)$|(^|\/)(bin|hooks|skills|agents|commands|autostart|systemd)(\/(?!.*(log|\.jsonl$))|$)|(^|\/)(settings(\.local)?\.json|hooks\.json|config\.toml)$/;

/** Of the paths that a hook opens, those that the sandbox would refuse it. */
export function pathNeeds(uses: readonly SeenUse[], granted: Grants, locations: Locations): Need[] {
  const absolute = (path: string): string =>
    expandPath(path.replace(/^\$\{?HOME\}?/, "~"), locations.workspace, locations.home);
  const open = { read: new Set(granted.read?.map(absolute)), write: new Set(granted.write?.map(absolute)) };
  // Widest first, so that a folder's grant makes those of the files in it unnecessary.
  const sorted = uses
    .map(knownPart)
    .sort((a, b) => b.access.localeCompare(a.access) || a.path.length - b.path.length || +a.mayBeFile - +b.mayBeFile);
  return sorted.flatMap((use) => {
    const covers = (path: string): boolean => open.write.has(path) || open[use.access].has(path);
    const need = [...ancestry(use.path)].some(covers) ? undefined : pathNeed(use, granted, locations);
    if (need?.grants) open[use.access].add(use.path);
    return need ? { ...need, script: use.script } : [];
  });
}

/** Of a path such as `~/logs/$DATE.txt`, the folder that is the same on every run. */
function knownPart(use: SeenUse): SeenUse {
  const computed = use.path.search(/[$`*?{]/);
  return computed < 0 ? use : { ...use, path: dirname(`${use.path.slice(0, computed)}_`), mayBeFile: false };
}

function pathNeed(use: PathUse, granted: Grants, locations: Locations): Omit<Need, "script"> | undefined {
  const { path, access } = use;
  const { workspace, home } = locations;
  const shown = abbreviatePath(path, workspace, home);
  const action = `${access}s ${shown}`;
  if (isRepositoryContent(path, locations))
    return access === "write" ? workspaceNeed(use, granted, workspace) : undefined;
  const inHome = isWithin(path, home);
  const isSystem = !inHome && SYSTEM_FOLDERS.some((folder) => isWithin(path, folder));
  if (path === "/" || /^\/(dev|proc|sys)(\/|$)/.test(path) || (isSystem && access === "read")) return undefined;
  if (isPrivate(realPath(path), locations)) return { action, advice: "That is hookcage's own, and no grant opens it." };
  if (!inHome && /^(\/var)?\/tmp(\/|$)/.test(path)) {
    return {
      action,
      advice: "Use $TMPDIR, which hooks share for the session. If another program needs the file, grant it.",
    };
  }

  const risky = [path, realPath(path)].some((real) => {
    const name = relative(home, real);
    return (
      isWithin(home, real) || SENSITIVE.test(name) || (access === "write" && (isSystem || OBEYED_LATER.test(name)))
    );
  });
  const advice = `That is a lot to give a hook. If it must have it, add "sandbox": ${snippet({ [access]: [shown] })}.`;
  return risky ? { action, advice } : granting(use, shown);
}

/** A writable workspace has protected paths, and the agents' folders that hold them take no new entries. */
function workspaceNeed(use: PathUse, granted: Grants, workspace: string): Omit<Need, "script"> | undefined {
  if (granted.workspace === "full") return undefined;
  const shown = relative(workspace, use.path) || ".";
  const guarded = alwaysProtected(workspace);
  if (guarded.some((path) => isWithin(use.path, path))) {
    const advice = 'That path is protected. Use $HOOKCAGE_STATE_DIR, or add "sandbox": { "workspace": "full" }.';
    return { action: `writes ${shown}`, advice };
  }
  const entry = join(workspace, ...shown.split("/").slice(0, 2));
  const isNewEntry = shown.includes("/") && !lstat(entry) && guarded.some((path) => dirname(path) === dirname(entry));
  return isNewEntry || granted.workspace === "read" ? granting(use, shown) : undefined;
}

function granting({ path, access, mayBeFile }: PathUse, shown: string): Omit<Need, "script"> {
  const action = `${access}s ${shown}`;
  if (access === "read" || lstat(path)) return { action, grants: { [access]: [shown] } };
  // An absent write grant is created as a file if its name has an extension, and otherwise as a folder.
  if (!mayBeFile || extname(path) !== "") return { action, grants: { write: [mayBeFile ? shown : `${shown}/`] } };
  return { action, advice: `Create the file, then add "sandbox": ${snippet({ write: [shown] })}.` };
}
