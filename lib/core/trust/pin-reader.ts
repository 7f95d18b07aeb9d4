import { basename, dirname, isAbsolute, join } from "node:path";
import { attempt, HookcageError } from "../../base/errors.ts";
import { lstat, readRegularFile, realPath } from "../../base/system/files.ts";
import { escapeGlob, isWithin } from "../../base/system/paths.ts";
import { sha256 } from "../../base/system/sha256.ts";
import { PACK_BYTE_LIMIT, PINNED_BYTE_LIMIT, PINNED_FILE_LIMIT, tooManyPins } from "../scripts/pin-limits.ts";
import { sharedGitFolder } from "../workspace/workspace.ts";
import type { Pin } from "./manifest.ts";
import { normalised } from "./pin-globs.ts";

export interface PinnedFile {
  readonly pin: Pin;
  readonly bytes: Buffer | undefined;
}

/** Reads each workspace file once, so that the bytes hashed are the bytes shown, stored and run. */
export class PinReader {
  readonly #files = new Map<string, PinnedFile>();
  readonly #globs = new Map<string, string[]>();
  readonly #inWorktree = new Map<string, boolean>();
  readonly #byteLimit: number;
  #bytesLeft: number;

  constructor(
    readonly workspace: string,
    hasPacks = false,
  ) {
    this.#byteLimit = hasPacks ? PACK_BYTE_LIMIT : PINNED_BYTE_LIMIT;
    this.#bytesLeft = this.#byteLimit;
  }

  relative(path: string): string {
    return path.slice(this.workspace === "/" ? 1 : this.workspace.length + 1);
  }

  /** @throws HookcageError past the limits on pinned files. */
  read(path: string): PinnedFile {
    return this.#files.getOrInsertComputed(path, () => this.#load(path));
  }

  /** The files that a `pin` glob lists. A folder stands for all it holds. */
  list(pattern: string): string[] {
    return this.#globs.getOrInsertComputed(pattern, () => this.#expand(pattern));
  }

  /** A `pin` glob, plus a second glob for the contents if the first ends in a slash or may name folders. */
  withContents(pattern: string): string[] {
    const clean = normalised(pattern);
    if (!/[*?[{]/.test(clean) || basename(clean) === "**" || lstat(join(this.workspace, clean))) return [pattern];
    const contents = `${clean}/**`;
    if (pattern.endsWith("/")) return [pattern, contents];
    // A final wildcard matches only files, or `*.js` would pin a whole package such as chart.js.
    if (/[*?[]/.test(basename(clean))) return [pattern];
    const namesFiles = this.list(pattern).length > 0 && this.list(contents).length === 0;
    return namesFiles ? [pattern] : [pattern, contents];
  }

  listsNothing(pattern: string): boolean {
    return this.withContents(pattern).every((glob) => this.list(glob).length === 0);
  }

  /** As `read`, but gives `undefined` for a file that is unreadable or too large, which counts as changed. */
  tryRead(path: string): PinnedFile | undefined {
    return attempt(() => this.read(path));
  }

  tryList(pattern: string): string[] | undefined {
    return attempt(() => this.list(pattern));
  }

  #load(path: string): PinnedFile {
    const spelt = join(this.workspace, path);
    const real = realPath(spelt);
    // Never follow a link out of the workspace: a repository could make us display, store or serve any user file.
    const inside = isWithin(real, this.workspace);
    const stats = inside ? lstat(real) : undefined;
    if (stats && stats.size > this.#bytesLeft) {
      throw new HookcageError(
        `Cannot pin ${spelt}: hooks may pin ${this.#byteLimit >> 20} MiB in all. Narrow "pin", run it from PATH, or take it out of its pack.`,
      );
    }
    const content = stats?.isFile() ? readRegularFile(real, this.#bytesLeft) : undefined;
    this.#bytesLeft -= content?.bytes.length ?? 0;
    const target = real === spelt ? null : inside ? this.relative(real) : real;
    return {
      pin: { path, sha256: content ? sha256(content.bytes) : null, executable: content?.executable ?? false, target },
      bytes: content?.bytes,
    };
  }

  #expand(pattern: string): string[] {
    const clean = normalised(pattern);
    if (isAbsolute(clean) || /(^|[/{,])\.\.($|[/,}])|^~\/|[{,]\//.test(clean)) {
      throw new HookcageError(`Cannot pin "${pattern}": it leaves the workspace. Give a path relative to its root.`);
    }
    const literal = lstat(join(this.workspace, clean));
    if (literal && !literal.isDirectory()) return [clean];
    const glob = new Bun.Glob(literal ? join(escapeGlob(clean), "**") : clean);
    const files: string[] = [];
    for (const path of glob.scanSync({ cwd: this.workspace, dot: true, onlyFiles: false })) {
      const spelt = join(this.workspace, path);
      if (lstat(spelt)?.isDirectory() || !isWithin(realPath(dirname(spelt)), this.workspace)) continue;
      // Git's data differs between clones, so it is listed only for a pin that starts with .git.
      if ((isWithin(path, ".git") && !isWithin(clean, ".git")) || this.#isInNestedWorktree(dirname(spelt))) continue;
      if (!lstat(spelt) && path.includes("\ufffd")) {
        throw new HookcageError(`Cannot pin ${spelt}: its name is not UTF-8. Rename it, or narrow "pin".`);
      }
      files.push(path);
      if (files.length > PINNED_FILE_LIMIT) throw tooManyPins(`"${pattern}"`);
    }
    return files.sort();
  }

  /** Nested worktrees are never pinned: they come and go, and are not part of a clone. */
  #isInNestedWorktree(folder: string): boolean {
    if (folder.length <= this.workspace.length) return false;
    return this.#inWorktree.getOrInsertComputed(
      folder,
      () => sharedGitFolder(folder) !== undefined || this.#isInNestedWorktree(dirname(folder)),
    );
  }
}
