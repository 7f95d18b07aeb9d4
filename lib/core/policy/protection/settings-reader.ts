import { basename, dirname, join, resolve } from "node:path";
import { perEvent } from "../../../base/per-event.ts";
import { languageByName } from "../../../base/shell/languages.ts";
import { tryReadText } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { isWithin } from "../../../base/system/paths.ts";
import { sha256 } from "../../../base/system/sha256.ts";
import type { OwnHook } from "../../config/context.ts";
import { namesCode } from "../../config/handler.ts";
import { REPOSITORY_FILE } from "../../config/sources.ts";
import { mayBeFallback } from "../../hosts/fallback.ts";
import { PROFILES } from "../../hosts/profiles.ts";
import { askGit, claimedGitFolders, gitVariables, userGitFiles } from "../../workspace/git-settings.ts";
import type { Whereabouts } from "../../workspace/programs.ts";
import type { SessionFiles } from "../../workspace/session-files.ts";
import type { FoundPaths } from "./found-paths.ts";
import { type NamedByGit, namedByGit } from "./git-commands.ts";
import { BESIDE_HEAD, fold, IN_PACKAGES, NAMES, OTHER_AGENTS_NAMES, patternFor, STARTS_A_NAME } from "./names.ts";
import { readText } from "./read-text.ts";
import type { ScriptFinder } from "./script-finder.ts";
import { namedBySettings } from "./settings-commands.ts";

const DEEPEST_IN_PROTECTED_FOLDER = 3;
const LARGEST_SETTINGS = 64 << 20;

/** Folders whose files are all run by git, or by a manager of its hooks. */
const GIT_HOOK_FOLDER = /^\.(husky|lefthook(-local)?|git-hooks)$/;
/** Folders whose code an agent loads without any setting naming it. */
const LOADED_FOLDER = /\/(extensions|workflows|routines|\.(opencode|amp|cline)\/(plugin|tool)s?)$/;
/** Settings, as opposed to logs and data, inside a protected folder. */
const INNER_SETTINGS =
  /\/(devcontainer|hooks|\.?mcp|settings(\.local)?|[\w-]+-extension)\.json$|\/watcherTasks\.xml$|\/conf\.d\/.*\.toml$|\/SKILL\.md$|\/(agents|commands)\/.*\.md$/;
/** Protected files that are not searched for scripts. A debugger, for one, is started by hand on the project's code. */
const NAMES_NOTHING = /^(launch\.json|debug\.json|\.gitmodules|\.env|.*\.Dockerfile|.*\.rc)$/;
const GIT_HOOK_NAME = /^(pre|post|prepare)-[a-z-]+$|^(commit-msg|applypatch-msg|reference-transaction)$/;

/** Keyed by a file's path and content. `hookcage check` reads the settings per hook, and would start git each time. */
const gitAnswers = perEvent(() => new Map<string, NamedByGit>());

/** Reads the settings that unconfined programs obey, and records those files and every path that they name. */
export class SettingsReader {
  readonly #seen = new Set<string>();
  #finder: ScriptFinder | undefined;

  constructor(
    private readonly whereabouts: Whereabouts,
    private readonly found: FoundPaths,
    private readonly session: SessionFiles | undefined,
  ) {}

  /** Reads the protected names among a folder's entries. */
  readFolder(folder: string, entries: readonly string[]): void {
    for (const entry of entries) {
      const folded = fold(entry);
      if (folded === ".git") this.#readRepository(folder, claimedGitFolders(folder));
      if (entry === "HEAD") this.#readRepository(folder, { own: folder, shared: folder });
      if (!STARTS_A_NAME.test(`/${folded}`)) continue;
      for (const [first = "", ...rest] of NAMES.map((name) => name.split("/"))) {
        if (!accepts(first, entry)) continue;
        for (const path of expand(join(folder, entry), rest)) this.#readName(path, folder);
      }
    }
  }

  /** Reads the user's own settings, which apply in the workspace and can lead into it, as with dotfiles. */
  readUserSettings(hooks: readonly OwnHook[]): void {
    const { locations, environment } = this.whereabouts;
    const { home, workspace, userFile } = locations;
    for (const profile of PROFILES) {
      const [standard, folder] = [profile.folder(home, {}), profile.folder(home, environment)];
      // A variable such as CLAUDE_CONFIG_DIR moves the folder's content, and also files beside it such as .claude.json.
      const moved = (path: string): string =>
        isWithin(path, standard) ? folder + path.slice(standard.length) : join(folder, basename(path));
      const paths = [...profile.protectedNames, ...(profile.protectedInHome ?? [])].map((name) => join(home, name));
      const all = [...paths, ...(folder === standard ? [] : paths.map(moved)), profile.userFile(home, environment)];
      for (const path of all) this.#readName(path, workspace);
    }
    for (const name of OTHER_AGENTS_NAMES) this.#readName(join(home, name), workspace);
    for (const file of userGitFiles(gitVariables(this.whereabouts))) this.#readGitFile(file, workspace);

    this.found.add(userFile);
    for (const hook of hooks.filter(({ handler }) => namesCode(handler))) this.#scripts.ownHook(hook, environment.PATH);
  }

  /** Loaded on demand, since it imports the shell parser. */
  get #scripts(): ScriptFinder {
    const { ScriptFinder }: typeof import("./script-finder.ts") = require("./script-finder.ts");
    this.#finder ??= new ScriptFinder(this.whereabouts.locations, {
      script: (path) => this.found.add(path),
      shadow: (glob) => this.found.addShadow(glob),
    });
    return this.#finder;
  }

  #isNew(...topic: string[]): boolean {
    const key = topic.join("\0");
    if (this.#seen.has(key)) return false;
    this.#seen.add(key);
    return true;
  }

  #readName(path: string, project: string): void {
    if (!this.#isNew("name", path, project)) return;
    const { kind } = this.found.add(path);
    const name = basename(path);
    if (kind === "absent" || fold(name) === ".git" || NAMES_NOTHING.test(name)) return;
    if (kind === "folder") {
      if (GIT_HOOK_FOLDER.test(name)) this.#readGitHooks(path, project);
      else this.#readProtectedFolder(path, project);
    } else if (/\.(envrc|bashrc)$/.test(name) || languageByName(name)) {
      this.#scripts.file({ word: path, cwd: project }, project);
    } else {
      this.#readSettings(path, project);
    }
  }

  #readProtectedFolder(folder: string, project: string): void {
    const { locations, environment } = this.whereabouts;
    const containsHookFiles = PROFILES.some(
      (profile) =>
        profile.projectFiles.some((name) => `${folder}/`.endsWith(`/${name}`)) ||
        dirname(profile.userFile(locations.home, environment)) === folder,
    );
    for (const file of this.#filesIn(folder)) {
      if ((containsHookFiles && file.endsWith(".json")) || INNER_SETTINGS.test(file.slice(dirname(folder).length))) {
        this.#readSettings(file, project);
      } else if (LOADED_FOLDER.test(folder) && languageByName(file)) {
        this.#scripts.file({ word: file, cwd: project }, project);
      }
    }
  }

  #readSettings(path: string, project: string): void {
    const { commands, paths } = namedBySettings(
      path,
      readText(path, LARGEST_SETTINGS),
      project,
      this.whereabouts.locations.home,
    );
    for (const { text, cwd, isHook } of commands) {
      // Removing the hook file would make a fallback run unconfined.
      if (mayBeFallback(text)) this.found.add(join(this.whereabouts.locations.workspace, REPOSITORY_FILE));
      if (isHook) this.#scripts.command(text, cwd, project);
      else this.#scripts.namedBy(text, cwd, project);
    }
    for (const named of paths.filter((it) => !it.includes("\0"))) {
      if (this.found.add(named).kind === "folder") this.#readGitHooks(named, project);
      else this.#readName(named, project);
    }
  }

  /** The files in a protected folder. A hook or skill is often a link, whose target is then protected too. */
  #filesIn(folder: string, depth = DEEPEST_IN_PROTECTED_FOLDER): string[] {
    return listEntries(folder).flatMap(({ name, isLink, isFolder }) => {
      const path = join(folder, name);
      if (name === ".git" || IN_PACKAGES.test(`/${name}`)) return [];
      if (!(isLink ? this.found.add(path).kind === "folder" : isFolder)) return [this.found.noteFile(path)];
      return depth > 1 ? this.#filesIn(path, depth - 1) : [];
    });
  }

  #readRepository(checkout: string, { own, shared }: { own: string; shared: string }): void {
    for (const folder of new Set([own, shared])) {
      if (folder !== checkout) this.found.add(folder);
      for (const name of ["HEAD", ...BESIDE_HEAD]) this.found.add(join(folder, name));
    }
    this.#readGitHooks(join(shared, "hooks"), checkout);
    const files = [
      ...userGitFiles(gitVariables(this.whereabouts)),
      join(shared, "config"),
      join(own, "config.worktree"),
    ];
    for (const file of files) this.#readGitFile(file, checkout);
  }

  #readGitHooks(folder: string, checkout: string): void {
    if (!this.#isNew("hooks", folder, checkout)) return;
    // If the hooks folder is or contains the checkout, protect only the files that are named like git hooks.
    const isProject = isWithin(checkout, this.found.add(folder).path);
    const files = isProject
      ? listEntries(folder).flatMap(({ name }) => (GIT_HOOK_NAME.test(name) ? join(folder, name) : []))
      : this.#filesIn(folder).filter((file) => !/\.(sample|md|txt)$|\/\.gitignore$/.test(file));
    for (const word of files) this.#scripts.file({ word, cwd: checkout }, checkout);
  }

  /** Follows every include, even a conditional one, since a condition such as `onbranch` may hold later. */
  #readGitFile(file: string, checkout: string): void {
    if (!this.#isNew("git", file, checkout) || this.found.add(file).kind !== "file") return;
    const { home } = this.whereabouts.locations;
    const key = `git ${file} ${home} ${sha256(tryReadText(file) ?? "")}`;
    const ask = (): NamedByGit =>
      gitAnswers().getOrInsertComputed(key, () => namedByGit(askGit(this.whereabouts, { file })));
    const { commands, hookFolders, includes } = this.session?.memo(key, ask) ?? ask();
    for (const command of commands) this.#scripts.command(command, checkout, checkout);
    for (const folder of hookFolders) this.#readGitHooks(resolve(checkout, folder), checkout);
    for (const included of includes) this.#readGitFile(included, checkout);
  }
}

function accepts(pattern: string, name: string): boolean {
  if (!pattern.includes("*")) return pattern.toLowerCase() === name.toLowerCase();
  return new RegExp(`^${patternFor(pattern)}$`).test(fold(name));
}

/** Expands the remaining parts of a protected name beneath `path`. A part without a wildcard need not exist. */
function expand(path: string, [next, ...rest]: readonly string[]): string[] {
  if (next === undefined) return [path];
  const listed = (): string[] => listEntries(path).flatMap(({ name }) => (accepts(next, name) ? name : []));
  return (next.includes("*") ? listed() : [next]).flatMap((name) => expand(join(path, name), rest));
}
