import { messageOf } from "../../../base/errors.ts";
import { quote } from "../../../base/shell/quote.ts";
import { lstat, nodeFs, readLink, rename } from "../../../base/system/files.ts";
import { isWithin } from "../../../base/system/paths.ts";
import { statusOf } from "../../../base/system/status.ts";
import { tracer } from "../../../base/system/trace.ts";
import type { Policy } from "../policy/policy.ts";
import type { PendingNames } from "./pending-names.ts";

/** What a top-level name was when the hook started. No mount can hold an absent name or a link. */
type WatchedName = { readonly path: string } & (
  | { readonly was: "absent" }
  | { readonly was: "link"; readonly target: string }
  | { readonly was: "mounted"; readonly inode: number }
);

/** Notes the top-level protected names, and gives the function that restores them. The handles keep inodes in use. */
export function watchNames(
  paths: readonly string[],
  policy: Policy,
  handles: ReadonlyMap<string, number>,
  pending: PendingNames,
  pendingBefore: readonly string[],
): () => string[] {
  if (paths.length === 0) return () => [];
  const { workspace } = policy;
  const mode = lstat(workspace)?.mode;
  // Read on both sides of planning, so that a run which starts or ends meanwhile is not missed.
  const doubtful = [...pendingBefore, ...pending.read()];
  const names = paths.map((path) => watchName(path, policy, handles, doubtful));
  const withdraw = pending.publish(names.filter(({ was }) => was === "absent").map(({ path }) => path));
  return () => {
    // A hook could take away our permission to look into the workspace, or to rename in it.
    if (mode !== undefined && lstat(workspace)?.mode !== mode) nodeFs().chmodSync(workspace, mode & 0o7777);
    const notices = restoreNames(names, policy);
    withdraw();
    return notices;
  };
}

/** `handles` are those of the mounts. A name in `pending` may be another hook's work, and counts as absent. */
function watchName(
  path: string,
  { links }: Policy,
  handles: ReadonlyMap<string, number>,
  pending: readonly string[],
): WatchedName {
  const handle = handles.get(path);
  const target = links.find((link) => link.path === path)?.target;
  const name: WatchedName =
    handle !== undefined
      ? { path, was: "mounted", inode: statusOf(handle).ino }
      : target !== undefined
        ? { path, was: "link", target }
        : { path, was: "absent" };
  return pending.includes(path) || !isAsItWas(name) ? { path, was: "absent" } : name;
}

/** Puts the watched names back as they were, as far as that loses nobody's work. Gives notices. */
function restoreNames(names: readonly WatchedName[], policy: Policy): string[] {
  return names.flatMap((name) => {
    try {
      return isAsItWas(name) ? [] : restore(name, policy);
    } catch (error) {
      return [`A hook may have changed the protected path ${name.path}; look at it now (${messageOf(error)}).`];
    }
  });
}

function isAsItWas(name: WatchedName): boolean {
  const entry = lstat(name.path);
  if (name.was === "link") return entry?.isSymbolicLink() === true && readLink(name.path) === name.target;
  return name.was === "mounted" ? entry?.ino === name.inode : entry === undefined;
}

function restore(name: WatchedName, policy: Policy): string[] {
  const { path } = name;
  const present = lstat(path) !== undefined;
  if (name.was === "mounted") {
    // Only something outside the sandbox, such as an editor, can replace a mounted name. That lifts the mount.
    return present
      ? [`${path} was replaced while a hook ran, which left it open to that hook. Check its content.`]
      : [];
  }
  if (name.was === "absent" && !holdsProtected(path, policy)) return [];

  // Never deleted, because a person may have made it while the hook ran.
  const aside = `${path}.hookcage-held-${Date.now()}${process.pid}`;
  if (present) rename(path, aside);
  if (name.was === "link") nodeFs().symlinkSync(name.target, path);
  if (!present) return [`The protected link ${path} was removed while a hook ran, and has been put back.`];
  return [
    `The protected path ${path} appeared while a hook ran, so it was renamed aside. ` +
      `If you want it, read it and run: mv -T ${quote(aside)} ${quote(path)}`,
  ];
}

/** A new `.claude` with only logs in it may stay. One with a link, or a folder we cannot look into, may hide anything. */
function holdsProtected(name: string, { rules }: Policy): boolean {
  const trace = tracer();
  const own = rules.filter(({ path }) => isWithin(path, name));
  return (
    lstat(name)?.isDirectory() !== true ||
    own.some(({ path }) => {
      const { kind, links, firstMissing = path } = trace(path);
      const parent = lstat(firstMissing.slice(0, firstMissing.lastIndexOf("/")));
      return kind !== "absent" || links.length > 0 || ((parent?.mode ?? 0) & 0o100) === 0;
    })
  );
}
