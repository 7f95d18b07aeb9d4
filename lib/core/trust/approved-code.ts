import { basename, dirname, join, resolve } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { Handler, PluginHandler } from "../config/handler.ts";
import { PACK_REPOSITORY } from "../config/hook-file.ts";
import type { Role } from "../config/role.ts";
import type { PluginCode } from "../scripts/modules.ts";
import type { Locations } from "../workspace/locations.ts";
import { readCopy } from "./copies.ts";
import { type Differences, differencesFrom } from "./differences.ts";
import { isInHookFolder, isInPack, isPinnedByName } from "./hook-folders.ts";
import { type Manifest, type Pin, pinsOf } from "./manifest.ts";
import { globFolderTest, globTest } from "./pin-globs.ts";
import { PinReader } from "./pin-reader.ts";
import { partShownTo } from "./shown-part.ts";

const MOST_REMEMBERED = 20_000;

/** What another process needs to rebuild it. For a pack outside the workspace, the locations are not the event's. */
export interface SentCode {
  readonly manifest: Manifest;
  readonly locations: Locations;
}

/** The code of one approval, as it was approved, whatever the workspace holds by now. */
export class ApprovedCode {
  /**
   * By absolute path. A `sha256` of `null` is a file approved as absent, a link to a folder, or a link that
   * leaves the workspace, whose `target` is absolute. A link inside the workspace has a relative `target`, and the
   * file that it leads to has its own entry.
   */
  readonly pins: ReadonlyMap<string, Pin>;
  readonly manifest: Manifest;
  readonly #locations: Locations;
  readonly #reader: PinReader;
  readonly #bytes = new Map<string, Buffer>();
  /** The folders on the way to a hook's files are asked about again with each file. */
  readonly #knownHarmless = new Set<string>();
  #differences: Differences | undefined;
  #newFiles: ReadonlySet<string> | undefined;
  #newFolders: ReadonlySet<string> | undefined;
  #globTests: readonly ((path: string) => boolean)[] | undefined;
  #folderTests: readonly ((folder: string) => boolean)[] | undefined;

  /** A `reader` that is shared saves reading the same files again. */
  constructor(manifest: Manifest, locations: Locations, reader = new PinReader(locations.workspace)) {
    this.manifest = manifest;
    this.#locations = locations;
    this.#reader = reader;
    const pins = new Map<string, Pin>();
    for (const pin of manifest.pins) {
      pins.set(this.#absolute(pin.path), pin);
      if (pin.target && pin.sha256) pins.set(this.#absolute(pin.target), { ...pin, path: pin.target, target: null });
    }
    this.pins = pins;
  }

  static fromJSON({ manifest, locations }: SentCode): ApprovedCode {
    return new ApprovedCode(manifest, locations);
  }

  toJSON(): SentCode {
    return { manifest: this.manifest, locations: this.#locations };
  }

  /**
   * The approved bytes of the pinned file at an absolute path: the workspace's if they have the approved hash, or
   * else the store's copy.
   * @throws HookcageError when neither has them.
   */
  bytesOf(path: string): Buffer {
    return this.#bytes.getOrInsertComputed(path, () => {
      const pin = this.pins.get(path);
      if (!pin?.sha256) throw new HookcageError(`${path} was not a file of the workspace when the hooks were approved`);
      const live = this.#reader.tryRead(pin.path);
      const bytes = live?.pin.sha256 === pin.sha256 ? live.bytes : readCopy(pin.sha256, this.#locations);
      if (bytes) return bytes;
      throw new HookcageError(`${pin.path} has changed, and the trust store has no copy of the approved version`);
    });
  }

  /**
   * Whether a file that is not pinned must look absent to hooks. `path` is absolute and real, and need not exist.
   * The answer comes from the name and from the first look at the workspace. Only a yes costs a system call.
   */
  isUnapproved(path: string): boolean {
    if (this.#knownHarmless.has(path) || !isWithin(path, this.#locations.workspace) || this.pins.has(path))
      return false;
    const name = this.#reader.relative(path);
    const { hookFolders } = this.manifest;
    const isSuspect =
      this.#realNewFiles().has(path) ||
      (hookFolders && isInHookFolder(name, hookFolders) && isPinnedByName(name, hookFolders)) ||
      this.#matchesGlob(name) ||
      this.#isCompiledFromPin(path);
    if (!isSuspect && this.#knownHarmless.size < MOST_REMEMBERED) this.#knownHarmless.add(path);
    return isSuspect && !this.#isFolder(path);
  }

  #matchesGlob(name: string): boolean {
    this.#globTests ??= this.manifest.globs.map(({ pattern }) => globTest(pattern));
    return this.#globTests.some((matches) => matches(name));
  }

  /** Whether a hook that is not shown a file loses nothing by it, as Python then reads the source. */
  isMereCache(path: string): boolean {
    return path.endsWith(".pyc") && this.#isCompiledFromPin(path);
  }

  /** Whether a folder could hold an unapproved file. A hook that listed it would fail to open it. */
  mayContainUnapproved(folder: string): boolean {
    if (!isWithin(folder, this.#locations.workspace)) return false;
    if (this.isUnapproved(join(folder, "new.sh"))) return true;
    this.#folderTests ??= this.manifest.globs.map(({ pattern }) => globFolderTest(pattern));
    const name = this.#reader.relative(folder);
    return this.#folderTests.some((matches) => matches(name)) || this.#foldersOfNewFiles().has(folder);
  }

  /** These include what no name gives away: a new program without an extension, or code behind a new link. */
  #realNewFiles(): ReadonlySet<string> {
    this.#newFiles ??= new Set(this.#newPaths().map((file) => this.#withRealFolder(file)));
    return this.#newFiles;
  }

  #foldersOfNewFiles(): ReadonlySet<string> {
    this.#newFolders ??= new Set([...this.#realNewFiles()].map((file) => dirname(file)));
    return this.#newFolders;
  }

  /** The part that one hook is shown. */
  shownTo(handler: Handler, role: Role): ApprovedCode {
    const part = partShownTo(handler, role, this.manifest);
    return part === this.manifest ? this : new ApprovedCode(part, this.#locations, this.#reader);
  }

  get workspace(): string {
    return this.#locations.workspace;
  }

  /** The same approval as it stands in each of these checkouts. A pack outside the workspace has one place only. */
  inEach(checkouts: readonly string[]): ApprovedCode[] {
    if (this.#locations.repository.startsWith(PACK_REPOSITORY)) return [this];
    return checkouts.map((workspace) =>
      workspace === this.workspace ? this : new ApprovedCode(this.manifest, { ...this.#locations, workspace }),
    );
  }

  /** The approved files as they stand in a nested worktree, but only those that a glob would otherwise hide there. */
  reachingInto(worktree: string): ApprovedCode | undefined {
    if (!isWithin(worktree, this.workspace) || this.manifest.globs.length === 0) return undefined;
    const inner = this.#reader.relative(worktree);
    const pins = this.manifest.pins.filter(({ path }) => this.#matchesGlob(`${inner}/${path}`));
    if (pins.length === 0) return undefined;
    const manifest = { ...this.manifest, pins, globs: [], hookFolders: undefined };
    return new ApprovedCode(manifest, { ...this.#locations, workspace: worktree });
  }

  /** The files that differ from the approval, relative to the workspace. The hook file is not among them. */
  changedFiles(): string[] {
    return [...new Set(this.#compare().edited.concat(this.#newPaths()))];
  }

  /** Those of them that a hook would take from disk. Unless it is shown the approved ones, it must not run. */
  changedFilesOf(handler: Handler): string[] {
    const { edited, gained, added } = this.#compare();
    const { globs } = pinsOf(handler, this.manifest);
    const listed = this.manifest.globs.flatMap(({ pattern, files }) => (globs.includes(pattern) ? files : []));
    const isPlugin = handler.type === "plugin" && handler.path !== undefined && !handler.pack;
    const own = new Set(isPlugin ? listed : this.#filesOf(handler));
    const inHookFolders = isPlugin ? this.#changedScriptsFor(handler) : this.#usesHookFolders(handler) ? added : [];
    return [
      ...edited.filter((path) => own.has(path)),
      ...globs.flatMap((pattern) => gained.get(pattern) ?? []),
      ...inHookFolders,
    ];
  }

  /** Those of them that are the project's own files, and no hook folder's or pack's. */
  changedProjectFilesOf(handler: Handler): string[] {
    const folders = this.manifest.hookFolders ?? { paths: [], skipped: [], extensions: [] };
    return this.changedFilesOf(handler).filter((path) => !isInHookFolder(path, folders) && !isInPack(path, folders));
  }

  /** Whether an absolute path is an approved file that a hook neither names, loads nor pins. */
  isAnothersFile(path: string, handler: Handler): boolean {
    const own = pinsOf(handler, this.manifest).files.map((file) => this.pins.get(this.#absolute(file))?.target ?? file);
    return Boolean(this.pins.get(path)?.sha256) && !own.includes(this.#reader.relative(path));
  }

  /** A plugin's modules travel with its job, but one that can start programs may start those in the hook folders. */
  #changedScriptsFor(handler: PluginHandler): string[] {
    const { edited, added } = this.#compare();
    const { hookFolders, modules } = this.manifest;
    const isScript = (path: string): boolean =>
      hookFolders !== undefined && isInHookFolder(path, hookFolders) && !modules.some((module) => module.path === path);
    const changed = [...edited.filter(isScript), ...added];
    if (changed.length === 0) return [];
    const { isSelfContained }: typeof import("../scripts/self-contained.ts") = require("../scripts/self-contained.ts");
    const code = this.pluginCode(handler);
    return "modules" in code && isSelfContained(code.modules) ? [] : changed;
  }

  /** Why a hook cannot run as it was approved, if it cannot. */
  whyCannotRunAsApproved(handler: Handler): string | undefined {
    try {
      for (const path of this.#filesOf(handler).map((file) => this.#absolute(file))) {
        if (this.pins.get(path)?.sha256) this.bytesOf(path);
      }
      if (handler.type === "plugin" && !this.manifest.hookFolders) this.#requireImports(this.pluginCode(handler));
      return undefined;
    } catch (error) {
      if (error instanceof HookcageError) return error.message;
      throw error;
    }
  }

  /**
   * What a plugin's process will load, from the approved bytes and the links as they were then.
   * @throws HookcageError when that cannot be had.
   */
  pluginCode(handler: PluginHandler): PluginCode {
    if (handler.path === undefined) return { builtin: handler.name ?? "" };
    const own = new Set(pinsOf(handler, this.manifest).files);
    const modules = this.manifest.modules
      .filter(({ path }) => own.has(path))
      .map(({ path, imports }) => ({
        path: this.#absolute(path),
        source: this.bytesOf(this.#absolute(path)).toString(),
        imports: imports.map(([specifier, target]) => [specifier, this.#absolute(target)] as const),
      }));
    const named = resolve(this.#locations.workspace, handler.path);
    const entry = resolve(this.#locations.workspace, this.pins.get(named)?.target ?? named);
    if (modules.some(({ path }) => path === entry)) return { entry, modules };
    throw new HookcageError(`${named} was not a file of the workspace when the hooks were approved`);
  }

  /** The first release approved plugins with a missing import. One that is loaded late would fail only as a crash. */
  #requireImports(code: PluginCode): void {
    for (const module of "modules" in code ? code.modules : []) {
      if (module.path.includes("/node_modules/") || !/\b(import|require)\s*\(/.test(module.source)) continue;
      const { unrecordedImport }: typeof import("../scripts/module-graph.ts") = require("../scripts/module-graph.ts");
      const specifier = unrecordedImport(module);
      if (specifier) throw new HookcageError(`${module.path} imports "${specifier}", which was missing at approval`);
    }
  }

  #compare(): Differences {
    this.#differences ??= differencesFrom(this.manifest, this.#reader, this.#locations);
    return this.#differences;
  }

  #newPaths(): string[] {
    const { gained, added } = this.#compare();
    return added.concat(...gained.values());
  }

  /** The pinned files that a hook may load: its own, and the hook folders' if it reaches into them. */
  #filesOf(handler: Handler): readonly string[] {
    const { files } = pinsOf(handler, this.manifest);
    const { hookFolders, pins } = this.manifest;
    if (!hookFolders || !this.#usesHookFolders(handler)) return files;
    return [...files, ...pins.map(({ path }) => path).filter((path) => isInHookFolder(path, hookFolders))];
  }

  #usesHookFolders(handler: Handler): boolean {
    const { hookFolders } = this.manifest;
    if (!hookFolders || (handler.type === "plugin" && handler.path !== undefined && !handler.pack)) return false;
    const text = JSON.stringify(handler);
    return (
      hookFolders.paths.some((folder) => text.includes(folder)) ||
      // Any script or task runner may go on to what is in there.
      pinsOf(handler, this.manifest).files.length > 0 ||
      /\b(npm|pnpm|yarn|make|just|task)\b/.test(text)
    );
  }

  /** Python prefers a module's bytecode or native build to its source. */
  #isCompiledFromPin(path: string): boolean {
    if (!path.endsWith(".pyc") && !path.endsWith(".so")) return false;
    const [module] = basename(path).split(".");
    return this.pins.has(`${dirname(path).replace(/\/__pycache__$/, "")}/${module}.py`);
  }

  /** A folder or a link to a hook folder is never hidden, whatever it is called. One that is gone may still hold approved files. */
  #isFolder(path: string): boolean {
    const { hookFolders } = this.manifest;
    const real = realPath(path);
    const isApprovedLink =
      hookFolders &&
      !this.#realNewFiles().has(path) &&
      isWithin(real, this.workspace) &&
      isInHookFolder(this.#reader.relative(real), hookFolders);
    return (
      lstat(isApprovedLink ? real : path)?.isDirectory() || this.pins.keys().some((pinned) => isWithin(pinned, path))
    );
  }

  #withRealFolder(path: string): string {
    return join(realPath(dirname(this.#absolute(path))), basename(path));
  }

  #absolute(path: string): string {
    return join(this.#locations.workspace, path);
  }
}
