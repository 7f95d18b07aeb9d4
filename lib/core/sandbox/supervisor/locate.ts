import { dirname, join } from "node:path";
import { tryReadLink } from "../../../base/system/files.ts";
import { AT_FDCWD, EBADF, ELOOP, ENOENT, ENOTDIR } from "../../../base/system/kernel.ts";
import { isWithin } from "../../../base/system/paths.ts";
import { statusOfPath } from "../../../base/system/status.ts";
import type { StoppedCall } from "../../../base/system/stopped-call.ts";
import type { StandIn } from "../policy/policy.ts";

/**
 * Where a hook's path leads. Finding it is not what keeps the supervisor safe: whatever `real` turns out to be is
 * judged by name, and then acted on without following any link.
 */
export interface Target {
  /** Absolute and free of links, as the hook sees it. */
  readonly path: string;
  /** The same for us. It differs in a folder that has a stand-in, such as /tmp. */
  readonly real: string;
  readonly kind: Kind;
  /** A negative errno, when not even the folder around it can be reached. */
  readonly failure?: number;
  /** Set when the approval, and not the disk, says what is there. */
  readonly approved?: true;
  /** Set when the way there is as it was approved and no longer on disk, so that the kernel would not find it. */
  readonly detour?: true;
}

export type Kind = "folder" | "file" | "link" | "absent";

export interface Entry {
  readonly kind: Kind;
  /** For a link. */
  readonly target?: string;
}

/** What the hook is shown in place of the disk. See approved-view.ts. */
export interface Overlay {
  entryAt(path: string): Entry | undefined;
  holdsApproved(folder: string): boolean;
  /** The path that one of the overlay's own files or folders stands for. Any other is given back as it is. */
  unmask(path: string): string;
}

export interface Viewpoint {
  readonly caller: Pick<StoppedCall, "pid" | "pathOf">;
  readonly standIns: readonly StandIn[];
  readonly overlay?: Overlay;
}

/** The kernel's own limit. */
const MOST_LINKS = 40;
const OWN_PROCESS = /^\/proc\/(?:thread-)?self(?=\/|$)/;

/** Resolves `text` from one of the caller's descriptors, name by name, as the kernel would for that caller. */
export function locate(from: number, text: string, followsLast: boolean, viewpoint: Viewpoint): Target {
  const { caller, overlay } = viewpoint;
  const opened = text.startsWith("/") ? "/" : caller.pathOf(from);
  if (typeof opened === "number") return unreachable(-EBADF);
  let path = overlay?.unmask(opened) ?? opened;
  if (!namesFile(path)) return unreachable(-ENOENT);

  let detour = path !== opened;
  /** An approved folder on the way that the disk no longer has. It holds nothing but what was approved. */
  let lost = detour ? path : undefined;
  let entry: Entry = { kind: "folder" };
  let approved = false;
  const ahead = text.split("/").reverse();
  for (let links = 0, name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    if (name === "") continue;
    if (entry.kind !== "folder") return unreachable(entry.kind === "absent" ? -ENOENT : -ENOTDIR, detour, path);
    if (name === ".") continue;
    const folder = path;
    path = name === ".." ? dirname(path) : join(path, name);

    const shown = overlay?.entryAt(path);
    approved = shown !== undefined;
    entry = shown ?? (lost && isWithin(path, lost) ? { kind: "absent" } : entryOnDisk(path, viewpoint));
    if (!shown && entry.kind !== "folder" && overlay?.holdsApproved(path)) {
      [entry, approved, detour] = [{ kind: "folder" }, true, true];
      if (!lost || !isWithin(path, lost)) lost = path;
    }

    if (entry.target === undefined || (ahead.length === 0 && !followsLast)) continue;
    if (++links > MOST_LINKS) return unreachable(-ELOOP);
    // An approved path through a linked folder leads where it did, wherever that link points now.
    const pinned = overlay?.entryAt(join(path, ...ahead.toReversed()))?.target;
    if (pinned) ahead.length = 0;
    const target = pinned ?? overlay?.unmask(entry.target) ?? entry.target;
    if (path.startsWith("/proc/") && !namesFile(target)) return unreachable(-ENOENT);
    detour ||= approved || pinned !== undefined || target !== entry.target;
    ahead.push(...target.split("/").reverse());
    [path, entry] = [target.startsWith("/") ? "/" : folder, { kind: "folder" }];
  }
  if (text.endsWith("/") && entry.kind === "file") return unreachable(-ENOTDIR, detour, path);
  return {
    path,
    real: realOf(path, viewpoint),
    kind: entry.kind,
    approved: approved || undefined,
    detour: detour || undefined,
  };
}

/** The file behind one of the caller's descriptors. `undefined` for a pipe, a socket or a file with no name left. */
export function locateDescriptor(descriptor: number, viewpoint: Viewpoint): Target | undefined {
  const opened = viewpoint.caller.pathOf(descriptor);
  if (typeof opened === "number") return unreachable(-EBADF);
  const path = viewpoint.overlay?.unmask(opened) ?? opened;
  return namesFile(path) ? locate(AT_FDCWD, path, false, viewpoint) : undefined;
}

/** Whether what a link in /proc says is a path. Otherwise it reads like "pipe:[7]" or "/a/b (deleted)". */
function namesFile(text: string): boolean {
  return text.startsWith("/") && !text.endsWith(" (deleted)");
}

function unreachable(failure: number, detour = false, path = ""): Target {
  return { path, real: "", kind: "absent", failure, detour: detour || undefined };
}

function realOf(path: string, { caller, standIns }: Viewpoint): string {
  const standIn = standIns.find((candidate) => isWithin(path, candidate.path));
  return standIn ? standIn.real + path.slice(standIn.path.length) : path.replace(OWN_PROCESS, `/proc/${caller.pid}`);
}

function entryOnDisk(path: string, viewpoint: Viewpoint): Entry {
  const real = realOf(path, viewpoint);
  const status = statusOfPath(real);
  if (typeof status === "number") return { kind: "absent" };
  if (!status.isSymbolicLink()) return { kind: status.isDirectory() ? "folder" : "file" };
  const target = tryReadLink(real);
  return typeof target === "string" ? { kind: "link", target } : { kind: "absent" };
}
