import { dirname, join } from "node:path";
import { anchored } from "../../../base/shell/pathnames.ts";
import { close } from "../../../base/system/descriptor.ts";
import { lstat, tryReadLink } from "../../../base/system/files.ts";
import {
  AT_FDCWD,
  EBADF,
  ELOOP,
  ENAMETOOLONG,
  ENOENT,
  ENOTDIR,
  O_DIRECTORY,
  O_PATH,
  PATH_MAX,
} from "../../../base/system/kernel.ts";
import { encodeName } from "../../../base/system/names.ts";
import { openRealPath } from "../../../base/system/open-path.ts";
import { isWithin } from "../../../base/system/paths.ts";
import { type Status, statusOfPath } from "../../../base/system/status.ts";
import type { StoppedSyscall } from "../../../base/system/stopped-call.ts";
import type { PrivateFolder } from "../cage/policy.ts";
import { standInFor } from "../cage/policy.ts";
import type { Kind, ViewEntry } from "./layer.ts";
import type { FileView } from "./view.ts";

/**
 * Where a hook's path leads. Safety does not depend on resolving it correctly: whatever `real` turns out to be is
 * checked by name, and then acted on without following any link.
 */
export interface ResolvedPath {
  /** Absolute and free of links, as the hook sees it. */
  readonly path: string;
  /** The path on the disk. It differs from `path` in a folder that has a stand-in, such as /tmp. */
  readonly real: string;
  readonly kind: Kind;
  /** A negative errno, when the path cannot be resolved. */
  readonly failure?: number;
  /** Set when the failure is that the absolute path exceeds `PATH_MAX`, though the hook's relative path may not. */
  readonly isTooDeep?: boolean;
  /** Set when the entry comes from the view instead of the disk. */
  readonly isVirtual?: boolean;
  /** Set when the path leads through something virtual, so that the kernel would not find it. */
  readonly detour?: boolean;
  /** Set, with `detour`, when the path leads through a stand-in folder that no mount provides, as under Landlock. */
  readonly isEmulated?: boolean;
  /** The status of the entry on disk. Not set when a layer of the view supplies the entry. */
  readonly status?: Status;
  /** The links on the way. */
  readonly links?: readonly string[];
}

export interface Viewpoint {
  readonly caller: Pick<StoppedSyscall, "pid" | "pathOf">;
  readonly privateFolders: readonly PrivateFolder[];
  readonly view: FileView;
  /** For a call that creates something: whether an absent folder on the way will be created too. */
  readonly willBeMade?: (real: string) => boolean;
}

type FoundEntry = ViewEntry & Pick<ResolvedPath, "status" | "failure">;

/** The kernel's own limit. */
const MOST_LINKS = 40;
/** The most names that one path can have. Links could multiply that number, and hold the supervisor up. */
const MOST_STEPS = 2048;
const OWN_PROCESS = /^\/proc\/(?:thread-)?self(?=\/|$)/;
const FOLDER: ViewEntry = { kind: "folder" };
const ABSENT: ViewEntry = { kind: "absent" };

/** Resolves `text` from one of the caller's descriptors, name by name, as the kernel would for that caller. */
export function resolveHookPath(from: number, text: string, followsLast: boolean, viewpoint: Viewpoint): ResolvedPath {
  const { caller, view, willBeMade } = viewpoint;
  const opened = text.startsWith("/") ? "/" : caller.pathOf(from);
  if (typeof opened === "number") return unopened(opened);
  let path = view.unmask(opened);
  if (!namesFile(path)) return unreachable(path.startsWith("/") ? -ENOENT : -ENOTDIR);

  let detour = path !== opened;
  /** A folder on the way that the disk does not have. It holds only virtual entries. */
  let lost = detour ? path : undefined;
  let entry: FoundEntry = FOLDER;
  let isVirtual = detour;
  let steps = 0;
  const links: string[] = [];
  // Under Landlock, a hook that has entered /tmp is really in its stand-in, which lacks what is granted in /tmp.
  const entered = viewpoint.privateFolders.find((folder) => folder.real !== folder.path && isWithin(path, folder.real));
  const seenAs = entered && entered.path + path.slice(entered.real.length);
  if (seenAs && !standInFor(join(seenAs, text), viewpoint.privateFolders)) {
    path = seenAs;
    links.push(path);
  }
  const cut = text.lastIndexOf("/");
  const around = cut > 0 && !detour ? anchored(text.slice(0, cut), path) : undefined;
  const skipsAhead = around !== undefined && isPlainFolder(around, viewpoint);
  if (skipsAhead) path = around;
  const ahead = skipsAhead ? [text.slice(cut + 1)] : text.split("/").reverse();
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    if (name === "") continue;
    if (++steps > MOST_STEPS) return unreachable(-ELOOP);
    if (entry.kind === "absent" && willBeMade?.(realOf(path, viewpoint))) [entry, detour] = [FOLDER, true];
    if (entry.kind !== "folder")
      return unreachable(entry.kind === "absent" ? -ENOENT : -ENOTDIR, detour || isVirtual, path);
    if (name === ".") continue;
    const folder = path;
    path = name === ".." ? dirname(path) : `${path === "/" ? "" : path}/${name}`;

    const follows = ahead.length > 0 || followsLast;
    const layered = view.entryAt(path);
    isVirtual = layered !== undefined;
    if (layered) entry = layered;
    else if (lost && isWithin(path, lost)) entry = ABSENT;
    else entry = entryOnDisk(path, follows, viewpoint);
    if (layered?.kind === "folder" || (!layered && entry.kind !== "folder" && view.keepsFolder(path))) {
      [entry, isVirtual, detour] = [FOLDER, true, true];
      if (!lost || !isWithin(path, lost)) lost = path;
    }
    if (entry.failure) return unreachable(entry.failure, detour, path);

    if (entry.target === undefined || !follows) continue;
    links.push(path);
    if (links.length > MOST_LINKS) return unreachable(-ELOOP);
    // An approved path through a linked folder keeps its approved target, wherever the link points now.
    const pinned = ahead.length > 0 ? view.entryAt([path, ...ahead.toReversed()].join("/"))?.target : undefined;
    if (pinned) ahead.length = 0;
    const target = pinned ?? view.unmask(entry.target);
    if (path.startsWith("/proc/") && path !== "/proc/mounts" && !namesFile(target)) return unreachable(-ENOENT);
    detour ||= isVirtual || pinned !== undefined || target !== entry.target;
    ahead.push(...target.split("/").reverse());
    [path, entry, isVirtual] = [target.startsWith("/") ? "/" : folder, FOLDER, false];
  }
  if (text.endsWith("/") && entry.kind === "file") return unreachable(-ENOTDIR, detour || isVirtual, path);
  return { path, real: realOf(path, viewpoint), kind: entry.kind, status: entry.status, isVirtual, detour, links };
}

/** The file behind one of the caller's descriptors. `undefined` for a pipe, a socket or a file with no name left. */
export function locateDescriptor(descriptor: number, viewpoint: Viewpoint): ResolvedPath | undefined {
  const opened = viewpoint.caller.pathOf(descriptor);
  if (typeof opened === "number") return unopened(opened);
  const path = viewpoint.view.unmask(opened);
  return namesFile(path) ? resolveHookPath(AT_FDCWD, path, false, viewpoint) : undefined;
}

/** Whether the target of a link in /proc is a path, as opposed to "pipe:[7]" or "/a/b (deleted)". */
function namesFile(text: string): boolean {
  return text.startsWith("/") && (!text.endsWith(" (deleted)") || lstat(text) !== undefined);
}

/** For a descriptor whose path /proc cannot give: either the path is too long, or the descriptor is not open. */
function unopened(failure: number): ResolvedPath {
  return failure === -ENAMETOOLONG ? { ...unreachable(failure), isTooDeep: true } : unreachable(-EBADF);
}

function unreachable(failure: number, detour = false, path = ""): ResolvedPath {
  const isTooDeep = failure === -ENAMETOOLONG && encodeName(path).length >= PATH_MAX;
  return { path, real: "", kind: "absent", failure, detour, isTooDeep };
}

export function realOf(path: string, { caller, privateFolders }: Viewpoint): string {
  const standIn = standInFor(path, privateFolders);
  if (standIn) return standIn.real + path.slice(standIn.path.length);
  return path.startsWith("/proc/") ? path.replace(OWN_PROCESS, `/proc/${caller.pid}`) : path;
}

/** Whether the way to a folder has no link, stand-in or virtual entry, so that it need not be resolved name by name. */
function isPlainFolder(folder: string, { privateFolders, view }: Viewpoint): boolean {
  if (!view.leavesAlone(folder)) return false;
  const standIn = privateFolders.find(({ path }) => isWithin(folder, path));
  if (standIn?.real !== standIn?.path) return false;
  const handle = openRealPath(folder, O_PATH | O_DIRECTORY);
  if (handle >= 0) close(handle);
  return handle >= 0;
}

function entryOnDisk(path: string, follows: boolean, viewpoint: Viewpoint): FoundEntry {
  const real = realOf(path, viewpoint);
  const status = statusOfPath(real);
  if (typeof status === "number") return status === -ENOENT ? ABSENT : { kind: "absent", failure: status };
  if (!status.isSymbolicLink()) return { kind: status.isDirectory() ? "folder" : "file", status };
  // Reading a link changes its access time, which `lstat` must not do.
  if (!follows) return { kind: "link" };
  const target = tryReadLink(real);
  return typeof target === "string" ? { kind: "link", target } : ABSENT;
}
