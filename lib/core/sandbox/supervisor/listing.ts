import { open, seek } from "../../../base/system/descriptor.ts";
import type { FolderEntry } from "../../../base/system/files.ts";
import { tryReadLink } from "../../../base/system/files.ts";
import {
  DT_DIR,
  DT_LNK,
  DT_REG,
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
import type { CallHandler } from "./supervised-run.ts";

/** In a `struct linux_dirent64`, the name follows the inode, the next position, the length and the type. */
const NAME_OFFSET = 19;

/** Python finds modules, and a shell `rules.d/*`, by listing a folder. So listings follow the view too. */
export const listEntriesOf: CallHandler = (call, [rawDescriptor, buffer, size], run) => {
  const descriptor = rawDescriptor | 0;
  const opened = call.pathOf(descriptor);
  const view = run.viewOf(call);
  const folder = view.unmask(String(opened));
  const { policy, permissions, hasOwnMounts } = run.facts;
  const isOpen = (): boolean => permissions.granted(folder) !== "none";
  // As under Landlock, a script sees the names beside it. Python would otherwise never try a module that is hidden.
  const holdsOwnScript = hasOwnMounts && policy.listable.includes(folder) && !isOpen();
  const listed = view.list(folder, isOpen) ?? (holdsOwnScript && listEntries(folder));
  if (!listed) return PROCEED;
  const { flags, position } = call.stateOf(descriptor);
  // A mere handle can be had on a folder that the hook may not list.
  if (flags & O_PATH) return -EBADF;

  const dots = [".", ".."].map((name) => ({ name, ino: 1, isFolder: true, isLink: false }));
  const ahead = [...dots, ...listed]
    .map((entry, index) => ({ entry, place: index < dots.length ? index : placeOf(entry.name) }))
    .filter(({ place }) => place >= position)
    .sort((a, b) => a.place - b.place);
  const records: Buffer[] = [];
  let [room, next] = [size >>> 0, position];
  for (const { entry, place } of ahead) {
    const record = recordOf(entry, place + 1);
    room -= record.length;
    if (room < 0) break;
    records.push(record);
    next = place + 1;
  }
  if (records.length === 0) return room < 0 ? -EINVAL : 0;

  // We cannot move the caller's position, so it gets the same folder, on its own mount, opened anew at the next one.
  const bytes = Buffer.concat(records);
  return withDescriptor(open(`/proc/${call.pid}/fd/${descriptor}`, O_RDONLY | O_DIRECTORY), (copy) => {
    // Another thread may have put another folder behind that number, which must not come back readable.
    if (tryReadLink(pathOfDescriptor(copy)) !== opened) return -EBADF;
    seek(copy, next);
    const given = call.give(copy, (flags & O_CLOEXEC) !== 0, descriptor);
    return Math.min(given, 0) || call.writeBytes(buffer, bytes) || bytes.length;
  });
};

/** As in ext4, a position is a hash of the name, so that it stays right while entries come and go. */
function placeOf(name: string): number {
  return 2 + (Bun.hash.crc32(name) >>> 2);
}

function recordOf({ name, ino, isFolder, isLink }: FolderEntry, next: number): Buffer {
  const text = encodeName(name);
  const record = Buffer.alloc(Math.ceil((NAME_OFFSET + text.length + 1) / 8) * 8);
  record.writeUInt32LE(ino || 1, 0);
  record.writeUInt32LE(next, 8);
  record.writeUInt16LE(record.length, 16);
  record[18] = isFolder ? DT_DIR : isLink ? DT_LNK : DT_REG;
  text.copy(record, NAME_OFFSET);
  return record;
}
