import { basename, dirname, join, resolve } from "node:path";
import { attempt, HookcageError } from "../../base/errors.ts";
import { languageOfFile } from "../../base/shell/languages.ts";
import { quote } from "../../base/shell/quote.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import { ancestry, isWithin } from "../../base/system/paths.ts";
import type { Diagnostic } from "../config/diagnostic.ts";
import type { CommandHandler, Handler, Pack } from "../config/handler.ts";
import { PACK_ROOT } from "../config/handler.ts";
import type { Source } from "../config/source.ts";
import { REPOSITORY_FILE } from "../config/sources.ts";
import { PROFILES } from "../hosts/profiles.ts";
import { commandsRunBy } from "../scripts/command-line.ts";
import { missedFilesOf } from "../scripts/missed-pack-files.ts";
import { moduleGraph, pluginFaults } from "../scripts/module-graph.ts";
import { findScripts, type ScriptSearch } from "../scripts/named-scripts.ts";
import { isInstalled, packageFileOf } from "../scripts/packages.ts";
import { PACK_FILE_LIMIT, PINNED_FILE_LIMIT, tooManyPins } from "../scripts/pin-limits.ts";
import type { Unfollowed } from "../scripts/script-loads.ts";
import { ignoredFiles } from "../workspace/git-settings.ts";
import { ANY_WORKSPACE, isHookcageFile, type Locations } from "../workspace/locations.ts";
import { approvalLocations } from "./folder.ts";
import {
  isInHookFolder,
  isInPack,
  isUnitTest,
  unknownExtension,
  unpinnedCode,
  walkHookFolders,
} from "./hook-folders.ts";
import {
  digestOf,
  type HandlerPins,
  type HookFolders,
  type Manifest,
  NO_HOOK_FOLDERS,
  type Pin,
  pinKey,
} from "./manifest.ts";
import { redirectedWordsOf } from "./migrations.ts";
import { PinReader } from "./pin-reader.ts";
import { TrustStore } from "./store.ts";

/** A repository's hook file and everything it pins, as they are now. */
export interface Snapshot {
  readonly source: Source;
  /** The locations in which the source is approved. A pack outside the workspace has its own. */
  readonly locations: Locations;
  readonly manifest: Manifest;
  readonly digest: string;
  /** Holds the bytes that were hashed. */
  readonly reader: PinReader;
  /** The files that the hooks' commands name themselves. */
  readonly named: ReadonlySet<string>;
  /** By `pinKey`: what each handler runs that no digest can cover. */
  readonly unpinned: ReadonlyMap<string, readonly string[]>;
  /** Why this version cannot be approved: each message has a cause and the next command. */
  readonly unapprovable: readonly string[];
}

/** What one command or plugin loads. */
interface Found {
  /** Absolute. */
  readonly paths: readonly string[];
  /** The paths that the handler names itself. */
  readonly named: readonly string[];
  readonly unpinned: readonly Unfollowed[];
  readonly shadows: readonly string[];
}

/**
 * Works out what approving `source` would cover. Nothing in the repository is evaluated.
 * @throws HookcageError past the limits on pinned files.
 */
export function takeSnapshot(source: Source, locations: Locations): Snapshot {
  return new SnapshotBuilder(source, approvalLocations(source, locations)).build();
}

/** Gives `undefined` for hooks that cannot be pinned, and so cannot be approved. */
export function trySnapshot(source: Source, locations: Locations): Snapshot | undefined {
  return attempt(() => takeSnapshot(source, locations));
}

class SnapshotBuilder {
  readonly #reader: PinReader;
  readonly #pinned = new Set<string>();
  readonly #modules = new Map<string, [string, string][]>();
  readonly #unapprovable = new Set<string>();
  /** The scripts that commands name themselves. */
  readonly #named = new Set<string>();
  #unnamed = 0;
  readonly #sourced = new Set<string>();
  readonly #known: ScriptSearch["known"] = new Map();

  constructor(
    readonly source: Source,
    readonly locations: Locations,
  ) {
    this.#reader = new PinReader(locations.workspace, source.packs !== undefined);
  }

  build(): Snapshot {
    const { source, locations } = this;
    const reader = this.#reader;
    const handlers: Manifest["handlers"] = [];
    const unpinned = new Map<string, string[]>();
    /** By `pinKey`: the files and globs that a handler's own command and `pin` name. */
    const asWritten = new Map<string, ReadonlySet<string>>();
    for (const { handler } of source.file.hooks) {
      const key = pinKey(handler);
      if (unpinned.has(key)) continue;
      const found = this.#follow(handler);
      const pack = source.packs?.find(({ name }) => name === handler.pack?.name);
      const listed = handler.pin?.flatMap((pattern) => reader.withContents(pattern)) ?? [];
      const globs = [...new Set([...listed, ...found.flatMap(({ shadows }) => shadows)])];
      const loaded = found.flatMap(({ paths }) => paths).map((path) => reader.relative(path));
      if (pack && !pack.isFrontmatter) loaded.push(...pack.files.map(({ path }) => join(pack.folder, path)));
      const scripts = found.flatMap((it) => it.named).map((path) => reader.relative(path));
      asWritten.set(key, new Set([...scripts, ...listed, ...listed.flatMap((pattern) => reader.list(pattern))]));
      const files = [...new Set([...loaded, ...globs.flatMap((pattern) => reader.list(pattern))])];
      for (const path of files) this.#pin(path);
      const leaving = files.filter((path) => reader.read(path).pin.target?.startsWith("/"));
      const pinned = new Set(files.map((path) => join(locations.workspace, path)));
      const unfollowed = found
        .flatMap((it) => it.unpinned)
        .filter(({ what, path }) => (path ? !pinned.has(path) : !this.#isInOwnPack(what, handler)));
      unpinned.set(key, [
        ...new Set(unfollowed.map(({ what, why }) => `${what} (${why})`)),
        ...(handler.pin ?? [])
          .filter((it) => reader.listsNothing(it))
          .map((it) => `${it} (a pin that matches no file)`),
        ...leaving.map((path) => `${path} (a link that leaves the workspace)`),
      ]);
      if (files.length + globs.length > 0) handlers.push({ key, files, globs });
    }

    for (const pack of source.packs ?? []) this.#requireOwnFiles(pack);
    for (const mod of source.file.mods ?? []) this.#followMod(mod);

    const hookFolders = this.#hookFolders();
    const named = [...this.#named];
    for (const path of unpinnedCode(hookFolders, this.#pins(), this.locations)) {
      if (isUnitTest(path, hookFolders)) continue;
      const spelt = join(this.locations.workspace, path);
      if (!lstat(spelt)) throw new HookcageError(`Cannot pin ${spelt}: its name is not UTF-8. Rename it.`);
      this.#pin(path, isInPack(path, hookFolders));
      // Follow only shell scripts. Other files in a hook folder may be tests, which import the project's own sources.
      const isShell = languageOfFile(spelt, reader.read(path).bytes?.toString("utf8", 0, 256) ?? "") === "shell";
      if (isShell) this.#followSourced(spelt);
    }
    const built = this.#builtFiles(hookFolders);
    const patterns = new Set(handlers.flatMap(({ globs }) => globs));
    const manifest: Manifest = {
      file: source.name,
      sha256: source.sha256,
      pins: this.#pins(),
      globs: [...patterns].map((pattern) => ({ pattern, files: reader.list(pattern) })),
      modules: [...this.#modules].map(([path, imports]) => ({ path, imports })),
      handlers: handlers.map((pins) => withImported(pins, asWritten.get(pins.key)?.difference(built), hookFolders)),
      sourced: [...this.#sourced],
      hookFolders,
    };
    return {
      source,
      locations,
      manifest,
      digest: digestOf(manifest),
      reader,
      named: new Set(named.map((path) => reader.relative(path))),
      unpinned,
      unapprovable: [...this.#unapprovable],
    };
  }

  #follow(handler: Handler): Found[] {
    if (handler.type === "command") return [this.#followCommand(handler)];
    if (handler.path !== undefined) return [this.#followPlugin(handler.path)];
    return commandsRunBy(handler).map((command) => this.#followCommand(command));
  }

  /** A computed name such as `hooks/$1` needs no warning inside a pack, which is pinned as a whole. */
  #isInOwnPack(path: string, { pack }: Handler): boolean {
    const spelling = resolve(this.locations.workspace, path);
    return (
      pack !== undefined &&
      this.#wholePacks().length > 0 &&
      path.includes("/") &&
      isWithin(spelling, pack.folder) &&
      !isInstalled(this.#pathInPack(spelling))
    );
  }

  #followCommand(handler: CommandHandler): Found {
    const { scripts, named, others, shadows } = findScripts(handler, {
      ...this.locations,
      // A pack outside the workspace runs in any project, whose files it cannot pin.
      ...(this.source.root ? { workspace: ANY_WORKSPACE } : {}),
      wanted: (path) => this.#mayPin(path) && !isInstalled(this.#pathInPack(path)),
      read: (path) => this.#read(path),
      known: this.#known,
    });
    for (const path of named) this.#named.add(path);
    return { paths: [...scripts], named, unpinned: others.map(inAnyProject), shadows };
  }

  #requireOwnFiles(pack: Pack): void {
    const { workspace, home } = this.locations;
    const missed = missedFilesOf(pack, join(workspace, pack.folder), home);
    for (const { message, fix } of missed.length > 0 ? missed : this.#changesOfMeaning(pack))
      this.#unapprovable.add(`The pack ${pack.name} cannot be approved: ${message}. ${fix} Then run: hookcage trust`);
  }

  /** Approving the same text again must not quietly switch off a guard that 0.2.0 pointed into its pack. */
  #changesOfMeaning(pack: Pack): Pick<Diagnostic, "message" | "fix">[] {
    const words = redirectedWordsOf(pack);
    if (words.length === 0) return [];
    const store = new TrustStore(this.locations);
    const approvals = store.entries(this.source.name).flatMap((entry) => store.readIfSound(entry) ?? []);
    const ofPack = approvals.filter(({ packs }) => packs?.some(({ name }) => name === pack.name));
    if (ofPack.length === 0 || ofPack.some(({ revision }) => revision !== undefined)) return [];
    return words.map((word) => ({
      message: `${word} meant the pack's file when you approved it, and commands now run as written`,
      fix: `Start that path with \${${PACK_ROOT}}/. If it is right as it stands, first run: hookcage revoke${this.source.root ? ` ${quote(pack.name)}` : ""}.`,
    }));
  }

  #followSourced(script: string): void {
    const { paths } = this.#followCommand({ type: "command", command: "bash", args: [script] });
    for (const path of paths.map((it) => this.#reader.relative(it))) {
      this.#pin(path);
      this.#sourced.add(path);
    }
  }

  #followPlugin(spelling: string): Found {
    const reader = this.#reader;
    const entry = resolve(this.locations.workspace, spelling);
    const graph = moduleGraph(realPath(entry), (path) => this.#read(path));
    const { modules, missing, optional } = graph;
    for (const [path, { imports }] of modules) {
      const relative = imports.map(([specifier, target]): [string, string] => [specifier, reader.relative(target)]);
      this.#modules.set(reader.relative(path), relative);
    }
    for (const { cause, fix } of pluginFaults(graph, true)) {
      this.#unapprovable.add(`The plugin ${spelling} cannot be approved: ${cause}. ${fix}, then run: hookcage trust`);
    }
    // A package's version is in its package.json, which is seldom imported.
    const packageFiles = [...modules.keys()].flatMap((path) => packageFileOf(path) ?? []).filter((path) => lstat(path));
    const paths = [entry, ...modules.keys(), ...packageFiles].filter((path) => this.#mayPin(path));
    return {
      paths,
      named: paths,
      unpinned: [...missing, ...optional].map((what) => ({
        what,
        why: "not found in the workspace, so the plugin cannot load it",
      })),
      shadows: [],
    };
  }

  /** A mod runs unconfined, so all that it imports must be pinned. Claude Code supplies its own interface. */
  #followMod(entry: string): void {
    const graph = moduleGraph(entry, (path) => this.#read(path));
    const missing = graph.missing.filter((name) => !/^claude-code(\/|$)/.test(name));
    for (const { cause, fix } of pluginFaults({ ...graph, missing }, false))
      this.#unapprovable.add(`The mod ${entry} cannot be approved: ${cause}. ${fix}, then run: hookcage trust`);
    for (const path of graph.modules.keys()) this.#named.add(path);
  }

  /** The folders of the packs that are pinned as a whole. */
  #wholePacks(): string[] {
    return this.source.packs?.flatMap(({ folder, isFrontmatter }) => (isFrontmatter ? [] : folder)) ?? [];
  }

  #hookFolders(): HookFolders {
    const { hooks, mods = [] } = this.source.file;
    if (hooks.length + mods.length === 0) return NO_HOOK_FOLDERS;
    const own = dirname(REPOSITORY_FILE);
    const around = [...this.#named].flatMap((script) => [...ancestry(dirname(script))]);
    const candidates = [
      ...PROFILES.flatMap(({ protectedNames }) => protectedNames),
      ...around.filter((folder) => this.#mayPin(folder)).map((folder) => this.#reader.relative(folder)),
    ];
    const packs = this.source.packs && this.#wholePacks();
    const paths = [...new Set([own, ...candidates.filter((path) => /^\.?hooks$/.test(basename(path)))])];
    const skipped = [join(own, "types")];
    // The walk sees additions to `skipped` as it goes. Linked folders that it enters become hook folders.
    const folders = { paths, skipped, packs, extensions: [] };
    walkHookFolders(folders, this.locations, {
      folder(path) {
        if (!isInHookFolder(path, folders)) paths.push(path);
      },
      file(path) {
        if (basename(path) === "pyvenv.cfg" && !paths.includes(dirname(path))) skipped.push(dirname(path));
      },
      link(path, target) {
        if (target && isInPack(path, folders) && !isInPack(target, folders) && !packs?.includes(target))
          packs?.push(target);
      },
    });
    const scripts = [...this.#named].map((path) => this.#reader.relative(path));
    const extensions = scripts.flatMap((path) => (isInHookFolder(path, folders) && unknownExtension(path)) || []);
    return { paths, skipped, packs, extensions: [...new Set(extensions)] };
  }

  /** The named programs that git ignores. A shared hook's scripts are committed, so these must be build output. */
  #builtFiles(folders: HookFolders): Set<string> {
    const { source, locations } = this;
    const named = [...this.#named].map((path) => this.#reader.relative(path));
    const candidates = source.name === REPOSITORY_FILE ? named.filter((path) => !isInHookFolder(path, folders)) : [];
    return new Set(candidates.length > 0 ? ignoredFiles({ locations, environment: process.env }, candidates) : []);
  }

  /** A path relative to the pack that holds it, or else to the workspace. */
  #pathInPack(path: string): string {
    const name = this.#reader.relative(path);
    return name.slice(this.source.packs?.find(({ folder }) => isWithin(name, folder))?.folder.length);
  }

  #mayPin(path: string): boolean {
    const { workspace } = this.locations;
    return path !== workspace && isWithin(path, workspace) && !isHookcageFile(realPath(path), this.locations);
  }

  #read(path: string): Buffer | undefined {
    if (!this.#mayPin(path)) return undefined;
    this.#pin(this.#reader.relative(path));
    return this.#reader.read(this.#reader.relative(path)).bytes;
  }

  /** `isUnnamed` is set for a file that is pinned only for lying in a pack. */
  #pin(path: string, isUnnamed = false): void {
    if (isUnnamed && !this.#pinned.has(path)) this.#unnamed++;
    this.#pinned.add(path);
    if (this.#pinned.size - this.#unnamed > PINNED_FILE_LIMIT || this.#unnamed > PACK_FILE_LIMIT)
      throw tooManyPins(this.source.path);
  }

  #pins(): Pin[] {
    return [...this.#pinned].sort().map((path) => this.#reader.read(path).pin);
  }
}

function withImported(
  pins: HandlerPins,
  asWritten: ReadonlySet<string> | undefined,
  folders: HookFolders,
): HandlerPins {
  const isImported = (path: string): boolean =>
    !asWritten?.has(path) && !isInHookFolder(path, folders) && !isInPack(path, folders);
  return { ...pins, imported: { files: pins.files.filter(isImported), globs: pins.globs.filter(isImported) } };
}

function inAnyProject({ what, why, path }: Unfollowed): Unfollowed {
  if (!what.startsWith(`${ANY_WORKSPACE}/`)) return { what, why, path };
  return { what: what.slice(ANY_WORKSPACE.length + 1), why: path ? "a file of whichever project it runs in" : why };
}
