import { dirname, join, resolve } from "node:path";
import { withFileRightsOnly } from "../../../base/system/capabilities.ts";
import { readAll, writeAll } from "../../../base/system/descriptor.ts";
import { makeFolder, makeLink, removeEntry } from "../../../base/system/file-changes.ts";
import { lstat, readLink } from "../../../base/system/files.ts";
import { O_CREAT, O_EXCL, O_NONBLOCK, O_RDONLY, O_WRONLY } from "../../../base/system/kernel.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { setModifiedTime } from "../../../base/system/memory-files.ts";
import { openRealPath, withDescriptor } from "../../../base/system/open-path.ts";
import { isWithin } from "../../../base/system/paths.ts";
import type { PackageCache } from "../cage/policy.ts";

/**
 * Copies a package from the user's cache to the hook's own cache when the hook looks for it, so that `uv run` and `npx`
 * work offline. Nothing is ever copied back. As everywhere in the supervisor, no link is followed.
 */
export class BorrowedCaches {
  readonly #tried = new Set<string>();

  constructor(private readonly caches: readonly PackageCache[]) {}

  /** Copies the entry that holds a path, if the hook lacks it or has an older file there. Gives whether anything was copied. */
  borrow(spelt: string): boolean {
    const path = resolve(spelt);
    const cache = this.caches.find(({ own }) => isWithin(path, own));
    const entry = cache?.entry.exec(path.slice(cache.own.length))?.[0];
    if (!cache || !entry || this.#tried.has(cache.own + entry)) return false;
    this.#tried.add(cache.own + entry);
    const [own, users] = [lstat(cache.own + entry), lstat(cache.users + entry)];
    const isOutdated = own?.isFile() && users?.isFile() && users.mtimeMs > own.mtimeMs + 1;
    if (!users || (own && !isOutdated)) return false;
    withFileRightsOnly(() => {
      if (own) removeEntry(cache.own + entry);
      makeFolders(dirname(cache.own + entry), cache.own);
      this.#copy(entry, cache);
    });
    return true;
  }

  #copy(entry: string, cache: PackageCache): void {
    const [from, to] = [cache.users + entry, cache.own + entry];
    const status = lstat(from);
    if (status?.isDirectory()) {
      makeFolder(to, 0o755);
      for (const { name } of listEntries(from)) this.#copy(join(entry, name), cache);
    } else if (status?.isSymbolicLink()) {
      const target = resolve(dirname(from), readLink(from));
      const moved = isWithin(target, cache.users) ? cache.own + target.slice(cache.users.length) : target;
      makeLink(moved, to);
      this.borrow(moved);
    } else if (status?.isFile()) {
      withDescriptor(openRealPath(from, O_RDONLY | O_NONBLOCK), (source) =>
        withDescriptor(openRealPath(to, O_WRONLY | O_CREAT | O_EXCL, status.mode & 0o777), (copy) => {
          writeAll(copy, withOwnInterpreter(readAll(source), cache));
          setModifiedTime(copy, status.mtimeMs);
        }),
      );
    }
  }
}

/** Scripts in a Python environment name their interpreter by absolute path. Points that at the hook's cache. */
function withOwnInterpreter(bytes: Buffer, { own, users }: PackageCache): Buffer | string {
  return bytes.toString("latin1", 0, 2) === "#!" && bytes.includes(users)
    ? bytes.toString().replace(users, () => own)
    : bytes;
}

function makeFolders(path: string, top: string): void {
  if (path !== top) makeFolders(dirname(path), top);
  makeFolder(path, 0o755);
}
