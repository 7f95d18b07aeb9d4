import { open, seek } from "../../../base/system/descriptor.ts";
import type { FolderEntry } from "../../../base/system/files.ts";
import { tryReadLink } from "../../../base/system/files.ts";
import {
  DT_DIR,
  DT_LNK,
  DT_REG,
  DT_UNKNOWN,
  EBADF,
  EINVAL,
  O_CLOEXEC,
  O_DIRECTORY,
  O_PATH,
  O_RDONLY,
} from "../../../base/system/kernel.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { encodeName } from "../../../base/system/names.ts";
import { pathOfDescriptor, withDescriptor } from "../../../base/system/open-path.ts";
import { PROCEED } from "../../../base/system/stopped-call.ts";
import type { FileView } from "../view/view.ts";
import type { SupervisedRun, SyscallHandler } from "./supervised-run.ts";

/** In a `struct linux_dirent64`, the name follows the inode, the next position, the length and the type. */
const NAME_OFFSET = 19;
const MOST_UNFINISHED = 64;

/** A position in a folder, and its entries. Entries that share a position are returned together, so none is lost. */
type Place = readonly [position: number, entries: readonly FolderEntry[]];

/** Listings in progress. A large folder takes many calls, and is read from the disk only for the first. */
const UNFINISHED = new WeakMap<FileView, Map<string, readonly Place[]>>();

/** Listings must match the view too: Python finds modules, and a shell expands `rules.d/*`, by listing a folder. */
export const listEntriesOf: SyscallHandler = (call, [rawDescriptor, buffer, size], run) => {
  const descriptor = rawDescriptor | 0;
  const opened = call.pathOf(descriptor);
  const view = run.viewOf(call);
  const folder = view.unmask(String(opened));
  const begun = UNFINISHED.getOrInsertComputed(view, () => new Map());
  const goesOn = begun.has(folder) && call.stateOf(descriptor).position > 0;
  const listing = goesOn ? begun.get(folder) : listingOf(folder, view, run);
  begun.delete(folder);
  if (!listing) return PROCEED;
  const { flags, position } = call.stateOf(descriptor);
  // A hook can open an `O_PATH` descriptor on a folder that it may not list.
  if (flags & O_PATH) return -EBADF;

  const records: Buffer[] = [];
  let [room, next] = [size >>> 0, position];
  for (let index = firstFrom(position, listing); index < listing.length; index++) {
    const [place, entries] = listing[index] as Place;
    const record = Buffer.concat(entries.map((entry) => recordOf(entry, place + 1)));
    room -= record.length;
    if (room < 0) break;
    records.push(record);
    next = place + 1;
  }
  if (records.length === 0) return room < 0 ? -EINVAL : 0;
  begun.set(folder, listing);
  if (begun.size > MOST_UNFINISHED) begun.delete(begun.keys().next().value as string);

  // We cannot seek the caller's descriptor. So reopen the folder on the caller's mount, seek, and swap that in.
  const bytes = Buffer.concat(records);
  return withDescriptor(open(`/proc/${call.pid}/fd/${descriptor}`, O_RDONLY | O_DIRECTORY), (copy) => {
    // Another thread may have swapped the descriptor for a closed folder's, which must not come back readable.
    if (tryReadLink(pathOfDescriptor(copy)) !== opened) return -EBADF;
    seek(copy, next);
    const given = call.give(copy, (flags & O_CLOEXEC) !== 0, descriptor);
    return Math.min(given, 0) || call.writeBytes(buffer, bytes) || bytes.length;
  });
};

/** A folder's entries in order, or `undefined` if the kernel's own listing is correct. */
function listingOf(folder: string, view: FileView, run: SupervisedRun): Place[] | undefined {
  const { policy, permissions, hasOwnMounts } = run.facts;
  const isOpen = (): boolean => permissions.granted(folder) !== "none";
  // As under Landlock, a hook may list its script's folder. Otherwise Python would never try to open a hidden module.
  const containsOwnScript = hasOwnMounts && policy.listable.includes(folder) && !isOpen();
  const listed = view.list(folder, isOpen) ?? (containsOwnScript && listEntries(folder));
  if (!listed) return undefined;
  const dots = [".", ".."].map((name, index): Place => [index, [{ name, ino: 1, isFolder: true, isLink: false }]]);
  return [...dots, ...Map.groupBy(listed, ({ name }) => placeOf(name))].sort(([one], [other]) => one - other);
}

/** The index of the first place at or after a position. */
function firstFrom(position: number, listing: readonly Place[]): number {
  let [low, high] = [0, listing.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((listing[middle] as Place)[0] < position) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** As in ext4, a position is a hash of the name, so that it stays right while entries come and go. */
function placeOf(name: string): number {
  return 2 + (Bun.hash.crc32(name) >>> 2);
}

function recordOf({ name, ino, isFolder, isLink, isSpecial }: FolderEntry, next: number): Buffer {
  const text = encodeName(name);
  const record = Buffer.alloc(Math.ceil((NAME_OFFSET + text.length + 1) / 8) * 8);
  record.writeUInt32LE(ino || 1, 0);
  record.writeUInt32LE(next, 8);
  record.writeUInt16LE(record.length, 16);
  record[18] = isFolder ? DT_DIR : isLink ? DT_LNK : isSpecial ? DT_UNKNOWN : DT_REG;
  text.copy(record, NAME_OFFSET);
  return record;
}
