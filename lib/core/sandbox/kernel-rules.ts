import { join } from "node:path";
import { listEntries } from "../../base/system/list-entries.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { Backend } from "./cage/backend.ts";
import type { Permissions } from "./cage/permissions.ts";
import type { PathRule, Policy } from "./cage/policy.ts";
import { containsCheckout, isInCheckout, isScratch } from "./cage/policy.ts";

/** With no supervisor, each file that stays writable needs a rule. Past this many entries, the rest is read-only. */
const MOST_SEARCHED_ENTRIES = 20_000;

/** With a supervisor, the kernel lets a hook write only its scratch folders. The supervisor makes all other changes. */
export function supervisedRules(policy: Policy): PathRule[] {
  return policy.rules.map((rule) => (rule.access === "write" && !isScratch(rule.path, policy) ? readOnly(rule) : rule));
}

/**
 * With no supervisor, the kernel alone must guard the protected paths, and it cannot refuse a name that does not exist
 * yet. So every folder that could hold a protected name is closed to new entries. Under Landlock the existing files can
 * still be written in place. bwrap would need a mount for each file, so under bwrap they are read-only.
 */
export function unsupervisedRules(
  policy: Policy,
  permissions: Permissions,
  backend: Backend,
  pinned: (path: string) => boolean,
): PathRule[] {
  const { workspaceAccess } = policy;
  const mayContainProtected = (path: string): boolean =>
    workspaceAccess !== "full" && (isInCheckout(path, policy) || containsCheckout(path, policy));
  const containsStricter = (path: string): boolean =>
    policy.rules.some((rule) => rule.access !== "write" && isWithin(rule.path, path));
  const isTooOpen = ({ path, access }: PathRule): boolean =>
    access === "write" &&
    !isScratch(path, policy) &&
    (mayContainProtected(path) || (!backend.abi && containsStricter(path)));

  const rules = policy.rules.map((rule) => (isTooOpen(rule) ? readOnly(rule) : rule));
  const roots = policy.rules.filter(isTooOpen).filter(({ kind }) => kind === "file" || backend.abi);
  const files = filesIn(roots, permissions).filter((path) => permissions.mayChange(path) && !pinned(path));
  const inPlace = new Set(files);
  return [
    ...rules.filter(({ path }) => !inPlace.has(path)),
    ...files.map((path): PathRule => ({ path, kind: "file", access: "write" })),
  ];
}

function readOnly(rule: PathRule): PathRule {
  return { ...rule, access: "read" };
}

/** The files in `roots`, shallowest first, since sources are seldom deep and build output often is. */
function filesIn(roots: readonly PathRule[], permissions: Permissions): string[] {
  const files = roots.filter(({ kind }) => kind === "file").map(({ path }) => path);
  const folders = roots.filter(({ kind }) => kind === "folder").map(({ path }) => path);
  for (const folder of folders) {
    if (files.length + folders.length > MOST_SEARCHED_ENTRIES) break;
    if (!permissions.mayChange(folder) || permissions.zoneOf(folder) === "packages") continue;
    for (const { name, isFolder, isLink } of listEntries(folder)) {
      if (!isLink) (isFolder ? folders : files).push(join(folder, name));
    }
  }
  return files;
}
