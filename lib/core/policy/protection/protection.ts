import { basename, dirname, join } from "node:path";
import { languageByName } from "../../../base/shell/languages.ts";
import type { FolderEntry } from "../../../base/system/files.ts";
import { lstat } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { isWithin } from "../../../base/system/paths.ts";
import type { OwnHook } from "../../config/context.ts";
import { PROFILES } from "../../hosts/profiles.ts";
import { repositoryFolders } from "../../workspace/locations.ts";
import type { Whereabouts } from "../../workspace/programs.ts";
import { SessionFiles } from "../../workspace/session-files.ts";
import { FoundPaths } from "./found-paths.ts";
import { AGENT_NAMES, fold, IN_GIT_DATA, IN_PACKAGES, IN_PROTECTED_NAME, ON_THE_WAY, STARTS_A_NAME } from "./names.ts";
import { SettingsReader } from "./settings-reader.ts";

/** How many folders are searched for settings in every run, nearest first. The rest are searched once a session. */
export const MOST_SCANNED_FOLDERS = 1000;

/** An entry of the workspace's `.git` that is not git's own, nor that of a common extension. Git's others are in capitals. */
const DATA_IN_GIT =
  /^\/\.git\/(?!(annex|branches|common|commondir|config|description|fsmonitor--daemon|gc|gitdir|head|hooks|index|info|lfs|logs|modules|objects|packed-refs|rebase-\w+|refs|reftable|remotes|rr-cache|sequencer|shallow|sharedindex|svn|worktrees)([./]|$))[\w.-]+(\/|$)/;

/** The implementation of `ProtectedPaths`. */
export class Protection {
  readonly #workspace: string;
  readonly #folded: string;
  readonly #found: FoundPaths;
  readonly #reader: SettingsReader;
  /** For each folder that was read, the folders in it that may hold settings. */
  readonly #subfolders = new Map<string, readonly string[]>();

  constructor(whereabouts: Whereabouts, userHooks: readonly OwnHook[], sessionFolder: string | undefined) {
    const { workspace, home } = whereabouts.locations;
    this.#workspace = workspace;
    this.#folded = fold(workspace);
    this.#found = new FoundPaths(workspace);
    const session = sessionFolder === undefined ? undefined : new SessionFiles(sessionFolder);
    this.#reader = new SettingsReader(whereabouts, this.#found, session);
    this.#reader.readUserSettings(userHooks);
    for (const folder of repositoryFolders(workspace, home)) this.#read(folder);
    if (this.#scan(workspace)) return;
    for (const folder of session?.memo(`settings in ${workspace}`, () => foldersWithSettings(workspace)) ?? []) {
      this.#read(folder);
    }
  }

  covers(path: string, dataFolder?: string): boolean {
    if (!isWithin(path, this.#workspace)) return false;
    const top = dataFolder === undefined ? this.#folded : fold(dataFolder);
    const folded = fold(path);
    const { project, packages } = split(folded.slice(top.length));
    if (IN_PROTECTED_NAME.test(project) || IN_GIT_DATA.test(packages)) return true;
    if (!packages && folded.endsWith("/head") && isGitHead(path)) return true;
    this.#readAbove(path);
    return this.#found.covers(top + project, top) || (dataFolder === undefined && this.#found.isAlias(path));
  }

  leadsTo(path: string): boolean {
    if (!isWithin(path, this.#workspace) || this.isPackageFolder(path)) return false;
    const folded = fold(path);
    if (ON_THE_WAY.test(folded.slice(this.#folded.length))) return true;
    this.#readAbove(path);
    if (lstat(path)?.isDirectory()) this.#scan(path);
    return this.#found.leadsTo(folded);
  }

  /** A file in `.git` or in an agent's `hooks` folder runs only if a setting names it. Other folders load whole. */
  isDataFolder(path: string): boolean {
    if (!isWithin(path, this.#workspace)) return false;
    const inner = fold(path).slice(this.#folded.length);
    const match = IN_PROTECTED_NAME.exec(inner);
    const name = match?.[0].slice(1) ?? "";
    const mayHaveSettings = PROFILES.some(({ projectFiles }) => projectFiles.includes(`${name}/`));
    const isInHooks = AGENT_NAMES.includes(name) && name.endsWith("/hooks") && !mayHaveSettings;
    const isInGit = DATA_IN_GIT.test(inner) && !/\/\.git\/[A-Z]/.test(path.slice(this.#workspace.length));
    if (!match || !(isInHooks || isInGit)) return false;
    const hooks = this.#folded + inner.slice(0, match.index) + match[0];
    if (hooks === fold(path) || IN_PACKAGES.test(inner)) return false;
    return !this.covers(path, hooks) && !this.leadsTo(path) && !containsCode(path);
  }

  isPackageFolder(path: string): boolean {
    return isWithin(path, this.#workspace) && IN_PACKAGES.test(fold(path).slice(this.#folded.length));
  }

  /** Reads the settings in each folder from the workspace down to the one that holds `path`. */
  #readAbove(path: string): void {
    const folder = dirname(path);
    if (!isWithin(folder, this.#workspace) || this.#subfolders.has(folder)) return;
    this.#readAbove(folder);
    if (!this.isPackageFolder(folder)) this.#read(folder);
  }

  /** Reads the settings in the folders beneath `top`. Gives false if it stopped at the limit. */
  #scan(top: string): boolean {
    const queue = [top];
    for (const folder of queue) queue.push(...this.#read(folder).slice(0, MOST_SCANNED_FOLDERS - queue.length));
    return queue.length < MOST_SCANNED_FOLDERS;
  }

  #read(folder: string): readonly string[] {
    return this.#subfolders.getOrInsertComputed(folder, () => {
      const entries = listEntries(folder);
      const names = entries.map(({ name }) => name);
      this.#reader.readFolder(folder, names);
      return subfoldersOf(folder, entries).sort();
    });
  }
}

function subfoldersOf(folder: string, entries: readonly FolderEntry[]): string[] {
  return entries
    .filter(({ name, isFolder }) => isFolder && name !== ".git" && !IN_PACKAGES.test(`/${name}`))
    .map(({ name }) => `${folder}/${name}`);
}

function foldersWithSettings(top: string): string[] {
  const [queue, found]: [string[], string[]] = [[top], []];
  for (const folder of queue) {
    const entries = listEntries(folder);
    if (entries.some(({ name }) => name === "HEAD" || STARTS_A_NAME.test(`/${fold(name)}`))) found.push(folder);
    for (const subfolder of subfoldersOf(folder, entries)) queue.push(subfolder);
  }
  return found;
}

/** Splits a path at its first package folder, such as node_modules. */
function split(path: string): { project: string; packages: string } {
  const at = IN_PACKAGES.exec(path)?.index ?? path.length;
  return { project: path.slice(0, at), packages: path.slice(at) };
}

/** `Head` and `head` are common names in source, so they count only where the file system ignores case. */
function isGitHead(path: string): boolean {
  return basename(path) === "HEAD" || ignoresCase(dirname(path));
}

function ignoresCase(folder: string): boolean {
  const name = basename(folder);
  const respelled = name === name.toUpperCase() ? name.toLowerCase() : name.toUpperCase();
  const entry = lstat(folder);
  if (!entry || respelled === name) return folder !== "/" && ignoresCase(dirname(folder));
  return lstat(join(dirname(folder), respelled))?.ino === entry.ino;
}

function containsCode(path: string): boolean {
  const entry = lstat(path);
  if (entry?.isDirectory()) return listEntries(path).some(({ name }) => containsCode(join(path, name)));
  return languageByName(path) !== undefined || ((entry?.mode ?? 0) & 0o100) !== 0;
}
