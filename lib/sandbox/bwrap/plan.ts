import { dirname, join } from "node:path";
import { isWithin } from "../../system/paths.ts";
import { type Access, accessAt, indexRules, type ListFolder, type PathRule, type Policy } from "../policy/policy.ts";
import { BACKEND_FOLDERS } from "../policy/system-paths.ts";

/** A top-level name of the workspace that no mount can hold in place, and what it was before the run. */
export interface WatchedName {
  readonly path: string;
  /** `undefined` when it was absent. */
  readonly linkTarget: string | undefined;
}

export interface BwrapPlan {
  readonly options: readonly string[];
  readonly watched: readonly WatchedName[];
}

/** Builds a file system that holds only what the policy allows, without creating anything in the real one. */
export function planBwrap(policy: Policy, list: ListFolder): BwrapPlan {
  const rules = indexRules(policy.rules);
  const { mounts, watched } = planMounts(policy, rules, list);
  const options = ["--unshare-all", ...(policy.network ? ["--share-net"] : []), "--cap-drop", "ALL"];
  const closed = ["/proc"];
  // Only a grant of / itself comes before these two, so that no grant shows the real /proc.
  const own = ["--dev", "/dev", "--proc", "/proc"];
  if (!mounts.has("/")) {
    options.push(...own);
    closed.push("/");
  }

  for (const [path, access] of [...mounts].sort(([a], [b]) => (a < b ? -1 : 1))) {
    if (BACKEND_FOLDERS.some((folder) => isWithin(path, folder))) continue;
    if (access !== "none") options.push(access === "write" ? "--bind-try" : "--ro-bind-try", path, path);
    else if (rules.get(path)?.kind === "file") options.push("--ro-bind", "/dev/null", path);
    else {
      options.push("--tmpfs", path);
      closed.push(path);
    }
    if (path === "/") options.push(...own);
  }
  for (const { path, target } of policy.links) {
    if (accessAt(rules, path) === "none") options.push("--symlink", target, path);
  }
  if (policy.workspaceAccess === "none") options.push("--dir", policy.workspace);
  // Otherwise a write outside the grants would seem to work, and vanish with the sandbox.
  for (const path of closed) options.push("--remount-ro", path);
  for (const [name, value] of Object.entries(policy.environment)) options.push("--setenv", name, value);
  return { options: [...options, "--chdir", policy.workspace], watched };
}

function planMounts(
  policy: Policy,
  rules: ReadonlyMap<string, PathRule>,
  list: ListFolder,
): { mounts: Map<string, Access>; watched: WatchedName[] } {
  const mounts = new Map<string, Access>();
  const watched = new Map<string, WatchedName>();
  const sealed = new Set<string>();
  const inWritableFolder = (path: string): boolean => path !== "/" && accessAt(rules, dirname(path)) === "write";

  for (const { path, access, kind, firstMissing } of policy.rules) {
    const mountable = kind === "file" || kind === "folder";
    if (mountable) mounts.set(path, access);
    const name = firstMissing ?? path;
    if (!inWritableFolder(name)) continue;
    // A mount point cannot be renamed, so mounting each parent onto itself keeps the rule's path in place.
    for (let folder = dirname(name); inWritableFolder(folder); folder = dirname(folder)) mounts.set(folder, "write");
    if (mountable) continue;
    // Mounting on an absent name would leave a placeholder, and a link cannot be mounted on at all.
    if (dirname(name) !== policy.workspace) sealed.add(dirname(name));
    else watched.set(name, { path: name, linkTarget: policy.links.find((link) => link.path === name)?.target });
  }

  for (const folder of sealed) {
    for (const { name, isLink } of list(folder)) {
      const path = join(folder, name);
      if (!isLink && !rules.has(path)) mounts.set(path, "write");
    }
  }
  for (const folder of sealed) mounts.set(folder, "read");
  return { mounts, watched: [...watched.values()] };
}
