import { basename, dirname, join, resolve } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import { listEntries } from "../../base/system/list-entries.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { PluginHandler } from "../config/handler.ts";
import type { ResolvedHook } from "../config/resolved-hook.ts";
import type { PluginCode } from "../scripts/modules.ts";
import { locate } from "../workspace/checkouts.ts";
import type { Locations } from "../workspace/locations.ts";
import { readCopy } from "./copies.ts";
import type { Differences } from "./differences.ts";
import { differencesFrom } from "./differences.ts";
import { isInHookFolder, isInPack, isPinnedByName, isProgram, isUnitTest } from "./hook-folders.ts";
import type { Manifest, Pin } from "./manifest.ts";
import { pinsOf } from "./manifest.ts";
import { globFolderTest, globTest } from "./pin-globs.ts";
import { PinReader } from "./pin-reader.ts";
import { PinTree, withoutPinTree } from "./pin-tree.ts";
import { partShownTo } from "./shown-part.ts";

const MOST_REMEMBERED = 20_000;

/** What another process needs to rebuild an `ApprovedCode`. A pack outside the workspace has locations of its own. */
export interface SentCode {
  readonly manifest: Manifest;
  readonly locations: Locations;
}

/** The code of one approval in one checkout, whatever the disk holds now. Each `name` is relative to the checkout. */
export class ApprovedCode {
  /**
   * A `sha256` of `null` is a file approved as absent, a link to a folder, or a link that leaves the workspace, whose
   * `target` is absolute. A link inside the workspace has a relative `target`, and the file there has its own entry.
   */
  readonly pins: ReadonlyMap<string, Pin>;
  /** The pins of a large pack's other files, which are not in `pins`. */
  #tree: PinTree | undefined;
  readonly #locations: Locations;
  readonly #reader: PinReader;
  /** Set on a part of an approval: the whole approval, which is compared with the disk once for all parts. */
  #whole: ApprovedCode | undefined;
  readonly #inCheckouts = new Map<string, ApprovedCode>();
  /** A cache for `isUnapproved`, which is asked about the same parent folders for each file. */
  readonly #knownHarmless = new Set<string>();
  #differences: Differences | undefined;
  #newFiles: ReadonlySet<string> | undefined;
  #newFolders: ReadonlySet<string> | undefined;
  #globTests: readonly ((name: string) => boolean)[] | undefined;
  #folderTests: readonly ((folder: string) => boolean)[] | undefined;

  /** Pass a shared `reader` to avoid reading the same files again. */
  constructor(
    readonly manifest: Manifest,
    locations: Locations,
    reader = new PinReader(locations.workspace, manifest.hookFolders.packs !== undefined),
  ) {
    this.#locations = locations;
    this.#reader = reader;
    this.#tree = manifest.tree ? new PinTree(manifest.tree, locations) : undefined;
    const pins = new Map<string, Pin>();
    for (const pin of manifest.pins) {
      pins.set(pin.path, pin);
      if (pin.target && pin.sha256) pins.set(pin.target, { ...pin, path: pin.target, target: null });
    }
    this.pins = pins;
  }

  static fromJSON({ manifest, locations }: SentCode): ApprovedCode {
    return new ApprovedCode(manifest, locations);
  }

  toJSON(): SentCode {
    return { manifest: this.manifest, locations: this.#locations };
  }

  get checkout(): string {
    return this.#locations.workspace;
  }

  pinAt(name: string): Pin | undefined {
    return this.pins.get(name) ?? this.#tree?.at(name);
  }

  /** The names in a folder that lead to the pins of the tree. */
  namesInTree(folder: string): string[] | undefined {
    return this.#tree?.namesIn(folder);
  }

  /** Whether a change to a path shows only when a hook uses it. */
  isComparedOnUse(name: string): boolean {
    return this.#tree !== undefined && !this.pins.has(name) && isInPack(name, this.manifest.hookFolders);
  }

  /** The same approval with no tree, so that `changedFiles` misses nothing. */
  withAllPins(): ApprovedCode {
    return this.#tree ? new ApprovedCode(withoutPinTree(this.manifest, this.#locations), this.#locations) : this;
  }

  /** The same approval in another checkout of its repository. */
  in(checkout: string): ApprovedCode {
    if (checkout === this.checkout) return this;
    const locations = { ...this.#locations, workspace: checkout };
    return this.#inCheckouts.getOrInsertComputed(checkout, () => new ApprovedCode(this.manifest, locations));
  }

  shownTo(hook: Pick<ResolvedHook, "handler" | "role">): ApprovedCode {
    const part = new ApprovedCode(partShownTo(hook, this.manifest), this.#locations, this.#reader);
    part.#whole = this;
    part.#tree = this.#tree;
    return part;
  }

  /**
   * The approved bytes of a pinned file: the disk's if they have the approved hash, or else the trust store's copy.
   * @throws HookcageError when neither has them.
   */
  bytesOf(name: string): Buffer {
    const pin = this.pinAt(name);
    if (!pin?.sha256) throw new HookcageError(`${name} was not a file of the workspace when the hooks were approved`);
    const live = this.#reader.tryRead(pin.path);
    const bytes = live?.pin.sha256 === pin.sha256 ? live.bytes : readCopy(pin.sha256, this.#locations);
    if (bytes) return bytes;
    throw new HookcageError(`${pin.path} has changed, and the trust store has no copy of the approved version`);
  }

  /**
   * Whether a path that is not pinned must look absent to hooks. The path need not exist. The answer comes from its
   * name and from the first scan of the disk, so only a suspect path, or one in a large pack, costs a system call.
   */
  isUnapproved(name: string): boolean {
    if (this.#knownHarmless.has(name) || this.pinAt(name)) return false;
    const { hookFolders } = this.manifest;
    const isSuspect =
      this.#realNewFiles().has(name) ||
      (isInHookFolder(name, hookFolders) && isPinnedByName(name, hookFolders)) ||
      (this.isComparedOnUse(name) && isInHookFolder(name, hookFolders) && this.#isLinkOrProgram(name)) ||
      this.matchesGlob(name) ||
      this.isCompiledFromPin(name);
    if (!isSuspect && this.#knownHarmless.size < MOST_REMEMBERED) this.#knownHarmless.add(name);
    return isSuspect && !this.#isFolder(name);
  }

  matchesGlob(name: string): boolean {
    this.#globTests ??= this.manifest.globs.map(({ pattern }) => globTest(pattern));
    return this.#globTests.some((matches) => matches(name));
  }

  /** Whether a path is the bytecode or native build of a pinned Python file. Python would prefer it to the source. */
  isCompiledFromPin(name: string): boolean {
    if (!name.endsWith(".pyc") && !name.endsWith(".so")) return false;
    const [module] = basename(name).split(".");
    return this.pinAt(join(dirname(name).replace(/(^|\/)__pycache__$/, ""), `${module}.py`)) !== undefined;
  }

  /** Whether the disk has bytecode or a native build of a pinned Python file. */
  hasCompiledPins(): boolean {
    const folders = new Set(this.pins.keys().flatMap((name) => (name.endsWith(".py") ? [dirname(name)] : [])));
    return [...folders]
      .flatMap((folder) => [folder, join(folder, "__pycache__")])
      .some((folder) =>
        listEntries(join(this.checkout, folder)).some(({ name }) => this.isCompiledFromPin(join(folder, name))),
      );
  }

  /** Whether a folder could hold an unapproved file, which a listing must then leave out. */
  mayContainUnapproved(folder: string): boolean {
    if (this.isUnapproved(join(folder, "new.sh"))) return true;
    this.#folderTests ??= this.manifest.globs.map(({ pattern }) => globFolderTest(pattern));
    this.#newFolders ??= new Set([...this.#realNewFiles()].map(dirname));
    return this.#folderTests.some((matches) => matches(folder)) || this.#newFolders.has(folder || ".");
  }

  /** The files that differ from the approval. The hook file is not among them. */
  changedFiles(): string[] {
    const { edited, gained, added } = this.differences();
    return [...new Set([...edited, ...added].concat(...gained.values()))];
  }

  /** The changed files that call for a review. An unpinned unit test does not, though it must still be hidden. */
  changesToReview(): string[] {
    const { edited, gained, added } = this.differences();
    const code = added.filter((name) => !isUnitTest(name, this.manifest.hookFolders));
    return [...new Set([...edited, ...code].concat(...gained.values()))];
  }

  differences(): Differences {
    this.#differences ??= this.#whole
      ? this.#ownPartOf(this.#whole.differences())
      : differencesFrom(this.manifest, this.#reader, this.#locations);
    return this.#differences;
  }

  /**
   * What a plugin's process will load: the approved bytes, with links resolved as they were at approval.
   * @throws HookcageError when the approved code is not available.
   */
  pluginCode(handler: PluginHandler): PluginCode {
    if (handler.path === undefined) return { builtin: handler.name ?? "" };
    const absolute = (name: string): string => join(this.checkout, name);
    const own = new Set(pinsOf(handler, this.manifest).files);
    const modules = this.manifest.modules
      .filter(({ path }) => own.has(path))
      .map(({ path, imports }) => ({
        path: absolute(path),
        source: this.bytesOf(path).toString(),
        imports: imports.map(([specifier, target]) => [specifier, absolute(target)] as const),
      }));
    const named = resolve(this.checkout, handler.path);
    const entry = resolve(this.checkout, this.pins.get(this.#reader.relative(named))?.target ?? named);
    if (modules.some(({ path }) => path === entry)) return { entry, modules };
    throw new HookcageError(`${named} was not a file of the workspace when the hooks were approved`);
  }

  #ownPartOf({ edited, gained, added }: Differences): Differences {
    const ownGlobs = this.manifest.globs.map(({ pattern }): [string, readonly string[]] => [
      pattern,
      gained.get(pattern) ?? [],
    ]);
    return { edited: edited.filter((name) => this.pins.has(name)), gained: new Map(ownGlobs), added };
  }

  /** The new files found on disk, including code that no name reveals: programs without an extension, and new links. */
  #realNewFiles(): ReadonlySet<string> {
    if (this.#newFiles) return this.#newFiles;
    const { gained, added } = this.differences();
    const paths = added.concat(...gained.values()).map((name) => join(this.checkout, name));
    const real = paths.map((path) => join(realPath(dirname(path)), basename(path)));
    this.#newFiles = new Set(real.flatMap((path) => locate(path, [this.checkout])?.relative ?? []));
    return this.#newFiles;
  }

  #isLinkOrProgram(name: string): boolean {
    return lstat(join(this.checkout, name))?.isSymbolicLink() === true || isProgram(name, this.#locations);
  }

  /** Folders and links to hook folders are never hidden, whatever their name. Nor is a deleted folder with pins. */
  #isFolder(name: string): boolean {
    const path = join(this.checkout, name);
    const isNew = this.#realNewFiles().has(name) || this.isComparedOnUse(name);
    const target = isNew ? undefined : locate(realPath(path), [this.checkout]);
    const isApprovedLink = target !== undefined && isInHookFolder(target.relative, this.manifest.hookFolders);
    const isOnDisk = lstat(isApprovedLink ? realPath(path) : path)?.isDirectory() === true;
    return (
      isOnDisk || this.namesInTree(name) !== undefined || this.pins.keys().some((pinned) => isWithin(pinned, name))
    );
  }
}
