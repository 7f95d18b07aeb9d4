import { freeSpaceAt, type Space } from "../../../base/system/free-space.ts";
import { ancestry } from "../../../base/system/paths.ts";
import type { AddedFiles } from "./added-files.ts";

/** What one run may add to its private folders, unless that is more than half of the free space. */
const LIMIT: Space = { bytes: 8 * 2 ** 30, files: 1_000_000 };
/** With less than this, a write is likely to fail. */
const LEAST_ROOM: Space = { bytes: 2 ** 20, files: 16 };
const LOOK_EVERY_MS = 50;

export interface WatchedRun {
  /** The hook's private folders, all on one disk. */
  readonly folders: readonly string[];
  /** The hook's state folders. Files that were there before the run are never removed. */
  readonly state: readonly string[];
  /** The hook's first process. */
  readonly pid: number;
  /** The event's size. A guard may need room for a copy in a file, as bash makes for `<<<`. */
  readonly eventBytes: number;
  /** Whether a supervisor reports the run's changes. If not, every change in `folders` is blamed on this run. */
  readonly isSupervised: boolean;
  readonly end: () => void;
}

/**
 * Keeps one run from filling the disk that all hooks and the audit log share, and notices a run that had no room.
 * The supervisor does not see how much a hook writes to its private folders. So this polls the free space, which is
 * cheap, and counts the run's files only once the free space has dropped enough.
 */
export class SpaceWatch {
  /** The limit that the run has passed, if any, as text such as "8,192 MiB". */
  exceeded: string | undefined;
  readonly #startedAt = Date.now();
  readonly #limit: Space;
  readonly #timer: Timer;
  /** The free space below which the run may have passed its limit. */
  #threshold: Space;
  #wasShort = false;
  #hasWritten = false;
  /** The paths that this run has changed in its private folders, which it shares with other hooks. */
  readonly #changed = new Set<string>();
  /** The folders that it has moved there, which count with all that they hold. */
  readonly #moved = new Set<string>();

  constructor(private readonly run: WatchedRun) {
    const free = this.#freeSpace();
    const limit = (unit: keyof Space): number => Math.max(Math.min(LIMIT[unit], free[unit] / 2), LEAST_ROOM[unit]);
    this.#limit = { bytes: limit("bytes"), files: Math.floor(limit("files")) };
    this.#threshold = { bytes: free.bytes - this.#limit.bytes, files: free.files - this.#limit.files };
    this.#timer = setInterval(() => this.#look() && run.end(), LOOK_EVERY_MS);
  }

  /** Whether the hook may have gone on after a write that failed. */
  get lackedRoom(): boolean {
    return this.exceeded !== undefined || (this.#wasShort && (this.#hasWritten || !this.run.isSupervised));
  }

  /** Call with the real path of each file that the hook opens to write. */
  noteWrite(path: string): void {
    if (!this.#hasWritten) this.#freeSpace();
    this.#hasWritten = true;
    this.noteChange(path);
  }

  /** Call with each real path that the hook creates or moves. */
  noteChange(path: string): void {
    if (this.run.folders.some((folder) => path.startsWith(`${folder}/`))) this.#changed.add(path);
  }

  noteMovedFolder(path: string): void {
    if (this.#changed.has(path)) this.#moved.add(path);
  }

  /** Call once the hook has ended. Removes its new files if it passed its limit. */
  finish(): void {
    clearInterval(this.#timer);
    if (this.#look()) addedFiles().removeAddedFiles(this.#added, this.run.state);
  }

  get #added(): AddedFiles {
    return { folders: this.run.folders, since: this.#startedAt, isOwn: (path) => this.#isOwn(path) };
  }

  #isOwn(path: string): boolean {
    return !this.run.isSupervised || this.#changed.has(path) || ancestry(path).some((step) => this.#moved.has(step));
  }

  /** Gives whether the run has passed its limit. */
  #look(): boolean {
    const free = this.#freeSpace();
    if (this.exceeded) return true;
    if (free.bytes >= this.#threshold.bytes && free.files >= this.#threshold.files) return false;
    const used = addedFiles().spaceAdded(this.#added, this.run.pid);
    const left = { bytes: this.#limit.bytes - used.bytes, files: this.#limit.files - used.files };
    this.#threshold = { bytes: free.bytes - left.bytes, files: free.files - left.files };
    if (left.bytes < 0) this.exceeded = `${Math.round(this.#limit.bytes / 2 ** 20).toLocaleString("en")} MiB`;
    else if (left.files < 0) this.exceeded = `${this.#limit.files.toLocaleString("en")} files`;
    return this.exceeded !== undefined;
  }

  #freeSpace(): Space {
    const free = freeSpaceAt(this.run.folders[0] ?? "");
    this.#wasShort ||= free.bytes < LEAST_ROOM.bytes + this.run.eventBytes || free.files < LEAST_ROOM.files;
    return free;
  }
}

/** Loaded on demand, since hardly any run comes near its limit. */
function addedFiles(): typeof import("./added-files.ts") {
  return require("./added-files.ts");
}
