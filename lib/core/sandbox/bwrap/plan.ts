import { dirname, join } from "node:path";
import { HookcageError } from "../../../base/errors.ts";
import { isWithin } from "../../../base/system/paths.ts";
import { type Access, accessAt, indexRules, type ListFolder, type PathRule, type Policy } from "../policy/policy.ts";
import { BACKEND_FOLDERS } from "../policy/system-paths.ts";

// Each mount makes bwrap slower at the next, and a crowded folder must not use up a guard's timeout.
/** In a folder that takes no new entries, this many stay writable. */
const MOST_OPEN_ENTRIES = 40;
const MOST_MOUNTS = 400;

/** Shows a real path at the same place in the sandbox. */
export interface Bind {
  readonly path: string;
  readonly writable: boolean;
  /** Whether it takes access away, so that the hook must not run without it. */
  readonly protects: boolean;
}

export interface BwrapPlan {
  /** bwrap's options, in order. */
  readonly steps: readonly (string | Bind)[];
  /** The top-level names of the workspace that are protected or hold something protected. */
  readonly watched: readonly string[];
}

/** Builds a file system that holds only what the policy allows, without creating anything in the real one. */
export function planBwrap(policy: Policy, list: ListFolder): BwrapPlan {
  const rules = indexRules(policy.rules);
  const { mounts, watched } = planMounts(policy, rules, list);
  if (mounts.size > MOST_MOUNTS) {
    throw new HookcageError(
      `it has ${mounts.size} granted and protected paths, and under bwrap the limit is ${MOST_MOUNTS}`,
    );
  }
  const steps: (string | Bind)[] = ["--cap-drop", "ALL"];
  const closed = mounts.has("/") ? ["/proc"] : ["/proc", "/"];

  for (const [path, access] of [...mounts].sort(([a], [b]) => (a < b ? -1 : 1))) {
    if (BACKEND_FOLDERS.some((folder) => isWithin(path, folder))) continue;
    const writable = access === "write";
    if (access !== "none") steps.push({ path, writable, protects: !writable && inWritableFolder(rules, path) });
    else if (rules.get(path)?.kind === "file") steps.push("--ro-bind", "/dev/null", path);
    else {
      steps.push("--tmpfs", path);
      closed.push(path);
    }
  }
  steps.push("--dev", "/dev", "--proc", "/proc");
  for (const { path, target } of policy.links) {
    if (accessAt(rules, path) === "none") steps.push("--symlink", target, path);
  }
  if (policy.workspaceAccess === "none") steps.push("--dir", policy.workspace);
  // Otherwise a write outside the grants would seem to work, and vanish with the sandbox.
  for (const path of closed) steps.push("--remount-ro", path);
  for (const [name, value] of Object.entries(policy.environment)) steps.push("--setenv", name, value);
  steps.push("--chdir", policy.workspace, "--unshare-all", ...(policy.network ? ["--share-net"] : []));
  return { steps, watched };
}

function inWritableFolder(rules: ReadonlyMap<string, PathRule>, path: string): boolean {
  return path !== "/" && accessAt(rules, dirname(path)) === "write";
}

function planMounts(
  policy: Policy,
  rules: ReadonlyMap<string, PathRule>,
  list: ListFolder,
): { mounts: Map<string, Access>; watched: string[] } {
  const mounts = new Map<string, Access>();
  const watched = new Set<string>();
  const sealed = new Set<string>();

  for (const { path, access, kind, firstMissing } of policy.rules) {
    const mountable = kind === "file" || kind === "folder";
    if (mountable) mounts.set(path, access);
    const name = firstMissing ?? path;
    for (let step = name; inWritableFolder(rules, step); step = dirname(step)) {
      if (dirname(step) === policy.workspace) watched.add(step);
      // A mount point cannot be renamed, so mounting each parent onto itself keeps the rule's path in place.
      if (step !== name) mounts.set(step, "write");
      // Mounting on an absent name would leave a placeholder, and a link cannot be mounted on at all.
      else if (!mountable && dirname(name) !== policy.workspace) sealed.add(dirname(name));
    }
  }

  for (const folder of sealed) {
    const open = list(folder).filter(({ name, isLink }) => !isLink && !rules.has(join(folder, name)));
    const foldersFirst = [...open.filter(({ isFolder }) => isFolder), ...open.filter(({ isFolder }) => !isFolder)];
    for (const { name } of foldersFirst.slice(0, MOST_OPEN_ENTRIES)) mounts.set(join(folder, name), "write");
  }
  for (const folder of sealed) mounts.set(folder, "read");
  return { mounts, watched: [...watched] };
}
