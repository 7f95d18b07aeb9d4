import { join, relative, resolve } from "node:path";
import { recallJson } from "../../../base/json.ts";
import { perEvent } from "../../../base/per-event.ts";
import { lstat, realPath, tryReadText } from "../../../base/system/files.ts";
import { isWithin } from "../../../base/system/paths.ts";
import { sha256 } from "../../../base/system/sha256.ts";
import {
  askGit,
  claimedGitFolders,
  type GitSetting,
  gitVariables,
  includedFile,
  quoteForGit,
  trackedFiles,
  userGitFiles,
  userGitFolder,
} from "../../workspace/git-settings.ts";
import type { Whereabouts } from "../../workspace/programs.ts";
import { checkoutAround, checkoutTop, claimedGitFolder, sharedGitFolder } from "../../workspace/workspace.ts";
import type { NeighboursSecrets } from "./neighbours.ts";
import { privateFoldersFor, type SandboxRequest } from "./request.ts";

/** What git needs in a sandbox. */
export interface GitSetup {
  /** Files to write before the hook starts, by path: the hook's copy of the settings, and git's cached answer. */
  readonly files: ReadonlyMap<string, string>;
  readonly readable: readonly string[];
  /** The workspace's git data, a worktree's own first. */
  readonly folders: readonly string[];
  /** The repository's settings files that hold a login, each with its text without logins. */
  readonly withoutLogins: ReadonlyMap<string, string>;
  /** Whether the workspace is a subfolder, so that hooks read the rest of its checkout too. */
  readonly hasNeighbours: boolean;
  /** For a workspace in a subfolder: the secret files found so far in the rest of its checkout. */
  readonly secrets: readonly string[];
  /** Whether a real path is such a secret file, even if `secrets` does not list it. */
  readonly isSecret: (path: string) => boolean;
}

/** Git's answer as it is cached for the session. It holds no credentials. */
interface RememberedSettings {
  /** The files that the answer depends on, present or not, and a digest of their content. */
  readonly sources: readonly string[];
  readonly digest: string;
  readonly copy: string;
  readonly usesLfs: boolean;
  readonly readable: readonly string[];
  readonly withoutLogins: readonly (readonly [path: string, text: string])[];
  readonly neighbours?: NeighboursSecrets;
}

/** Answers cached in memory. `check` writes nothing and `test` has a session for each case, so both would keep asking git. */
const unwritten = perEvent(() => new Map<string, string>());

/** Works out git's settings for a hook, and changes nothing. Git is asked only if the cached answer is out of date. */
export function gitSetupFor(request: SandboxRequest): GitSetup {
  const { workspace, home, worktrees = [], checkouts = [] } = request.locations;
  const variables = gitVariables(request);
  const files = new Map<string, string>();
  const name = `git-${sha256(JSON.stringify([workspace, variables])).slice(0, 16)}`;
  const memory = join(request.sessionFolder, name);
  let answer = recall(tryReadText(memory));
  if (!answer) {
    answer = recall(unwritten().get(name)) ?? ask(request, variables);
    unwritten().set(name, JSON.stringify(answer));
    files.set(memory, JSON.stringify(answer));
  }
  const { copy, usesLfs, readable, neighbours } = answer;
  const storage = usesLfs && !mayCommit(request) && join(privateFoldersFor(request).temporary, "git-lfs");
  files.set(gitCopyFor(request), copy + (storage ? `[lfs]\n\tstorage = ${quoteForGit(storage)}\n` : ""));
  const shared = sharedGitFolder(workspace);
  const own = claimedGitFolder(workspace);
  // Anyone can write a `.git` file, so use the folder that it names only if that was verified and made readable.
  const isChecked = own !== undefined && (readable.includes(own) || (shared !== undefined && isWithin(own, shared)));
  const ofWorktrees = worktrees.flatMap((folder) => (sharedGitFolder(folder) && claimedGitFolder(folder)) ?? []);
  const folders = [...ofWorktrees, ...(isChecked ? [own] : []), shared ?? join(workspace, ".git")];
  // Git treats a worktree as gone if it cannot see the worktree's .git file.
  const pointers = checkouts.map((folder) => join(checkoutTop(folder), ".git")).filter((path) => lstat(path)?.isFile());
  // A workspace in a subfolder must read the whole checkout, or git would report the other files as deleted.
  const tops = [workspace, ...worktrees].flatMap((folder) => checkoutAround(folder, home) ?? []);
  const around = tops.flatMap((top) => [top, sharedGitFolder(top) ?? top]);
  const trackedNow = new Map<string, string[]>();
  return {
    files,
    readable: [...readable, ...(shared ? [shared] : []), ...pointers, ...around],
    folders,
    withoutLogins: new Map(answer.withoutLogins),
    hasNeighbours: tops.length > 0,
    secrets: neighbours?.found ?? [],
    isSecret: (path) =>
      tops.some(
        (top) =>
          neighbouring().isUntrackedSecret(path, top, neighbours?.tracked ?? []) &&
          // A commit or a pull may have brought the file since the session began.
          !trackedNow.getOrInsertComputed(top, () => trackedFiles(request, top)).includes(relative(top, path)),
      ),
  };
}

/** The path of the copy that replaces the user's and the system's git settings. */
export function gitCopyFor(request: SandboxRequest): string {
  return join(request.sessionFolder, mayCommit(request) ? "gitconfig" : `gitconfig-${request.hook.folderName}`);
}

/**
 * Git LFS stores files in .git even for `git status`, so a hook that cannot commit gets a scratch store. A hook that
 * might commit keeps the real store, or the content of the files that it commits would be lost.
 */
function mayCommit(request: SandboxRequest): boolean {
  const { write, git } = request.hook.grants;
  return request.hook.workspaceAccess === "full" || git === "write" || write.length > 0;
}

/** Loaded on demand, since most events use the copy that was remembered. */
function copying(): typeof import("./git-copy.ts") {
  return require("./git-copy.ts");
}

let neighboursModule: typeof import("./neighbours.ts") | undefined;

/** Loaded on demand, since most workspaces are the top of their checkout. */
function neighbouring(): typeof import("./neighbours.ts") {
  neighboursModule ??= require("./neighbours.ts") as typeof import("./neighbours.ts");
  return neighboursModule;
}

function recall(text: string | undefined): RememberedSettings | undefined {
  const answer = recallJson<RememberedSettings>(text);
  // An answer without `withoutLogins` was cached by an earlier release, and cannot be used.
  return answer?.withoutLogins && hashOfFiles(answer.sources) === answer.digest ? answer : undefined;
}

function hashOfFiles(paths: readonly string[]): string {
  return sha256(JSON.stringify(paths.map(tryReadText)));
}

function ask(whereabouts: Whereabouts, variables: Record<string, string>): RememberedSettings {
  const { workspace, home } = whereabouts.locations;
  const { filesNamedBy, formatGitSettings, shareableSettings } = copying();
  const settings = askGit(whereabouts, { cwd: lstat(workspace) ? workspace : "/" });
  const checkout = checkoutTop(workspace);
  const { own } = claimedGitFolders(checkout);
  const includes = settings.flatMap((setting) => includedFile(setting) ?? []);
  const { copiesWithoutLogins, repositoryGitFiles }: typeof import("./git-logins.ts") = require("./git-logins.ts");
  const isUsers = ({ scope }: GitSetting): boolean => scope === "system" || scope === "global";
  const ofRepository = [
    ...repositoryGitFiles(checkout),
    ...settings.flatMap((setting) => (isUsers(setting) ? [] : (includedFile(setting) ?? []))).map(realPath),
  ];
  const sources = [
    ...new Set([
      ...userGitFiles(variables),
      ...settings.map(({ file }) => file),
      ...includes,
      ...ofRepository,
      join(own, "HEAD"),
      // With the reftable format, HEAD itself never changes.
      ...(lstat(join(own, "reftable")) ? [join(own, "reftable/tables.list")] : []),
    ]),
  ];

  // A hook does not have the user's XDG_CONFIG_HOME, so git's two defaults beneath it are spelled out.
  const defaultOf = (key: string, name: string): Pick<GitSetting, "key" | "value" | "path"> => {
    const path = join(userGitFolder(variables), name);
    return { key, value: path, path };
  };
  const defaults = [defaultOf("core.excludesfile", "ignore"), defaultOf("core.attributesfile", "attributes")];
  const copied = [...defaults, ...shareableSettings(settings.filter(isUsers))];
  const around = checkoutAround(workspace, home);
  const readable = filesNamedBy(copied, home).filter((path) => !isWithin(home, realPath(path)));
  return {
    sources,
    digest: hashOfFiles(sources),
    copy: formatGitSettings(copied),
    usesLfs: settings.some(({ key }) => key.startsWith("filter.lfs.")),
    readable: [...readable, ...submoduleGitFolder(around ?? workspace, settings)],
    withoutLogins: copiesWithoutLogins(ofRepository, whereabouts),
    neighbours: around ? neighbouring().findNeighboursSecrets(around, whereabouts) : undefined,
  };
}

function valuesOf(settings: readonly GitSetting[], wanted: string): string[] {
  return settings.flatMap(({ key, value }) => (key === wanted && value ? value : []));
}

/** A submodule's git data, which lies in its parent repository. It counts only if its `core.worktree` points back. */
function submoduleGitFolder(workspace: string, settings: readonly GitSetting[]): string[] {
  const folder = claimedGitFolder(workspace);
  if (!folder) return [];
  const own = settings.filter(({ file }) => realPath(file) === join(folder, "config"));
  return valuesOf(own, "core.worktree").some((path) => realPath(resolve(folder, path)) === workspace) ? [folder] : [];
}
