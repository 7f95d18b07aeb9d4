import { dirname, join, resolve } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { tryReadText } from "../../base/system/files.ts";
import { findTrustedProgram, outsideRepository, STANDARD_PATH, type Whereabouts } from "./programs.ts";
import { claimedGitFolder } from "./workspace.ts";

export interface GitSetting {
  /** `system`, `global`, `local` or `worktree`. */
  readonly scope: string;
  readonly file: string;
  /** The section and the name are in lower case. */
  readonly key: string;
  /** Missing for a key that stands alone, which means true. */
  readonly value?: string;
  /** For a key whose value is a path: the path as git expands it, which may still be relative. */
  readonly path?: string;
}

const PATIENCE_MS = 5000;

/** The path-valued keys that matter to a hook or to the list of protected paths. */
const PATH_KEY =
  /^(core\.(excludesfile|attributesfile|hookspath)|commit\.template|mailmap\.file|blame\.ignorerevsfile|diff\.orderfile|init\.templatedir|http\.(.*\.)?sslcainfo|include(if\..*)?\.path)$/;

/** The variables that tell git where the user's settings are. */
export function gitVariables({ environment, locations }: Whereabouts): Record<string, string> {
  const variables: Record<string, string> = { HOME: environment.HOME ?? locations.home };
  for (const name of ["XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"]) {
    const path = environment[name];
    if (path && (path === "/dev/null" || outsideRepository(locations)(path))) variables[name] = path;
  }
  if (environment.GIT_CONFIG_NOSYSTEM) variables.GIT_CONFIG_NOSYSTEM = environment.GIT_CONFIG_NOSYSTEM;
  return variables;
}

/** Where git looks for the user's `config`, `ignore` and `attributes`. */
export function userGitFolder({ HOME = "", XDG_CONFIG_HOME }: Record<string, string>): string {
  return join(XDG_CONFIG_HOME ?? join(HOME, ".config"), "git");
}

/** The files that git reads in every repository, present or not. */
export function userGitFiles(variables: Record<string, string>): string[] {
  const { HOME = "", GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM = "/etc/gitconfig" } = variables;
  const standard = [join(userGitFolder(variables), "config"), join(HOME, ".gitconfig")];
  return [GIT_CONFIG_SYSTEM, ...(GIT_CONFIG_GLOBAL ? [GIT_CONFIG_GLOBAL] : standard)];
}

/** Where a checkout claims its git data is. Anyone can write such a claim, so never grant access because of it. */
export function claimedGitFolders(checkout: string): { readonly own: string; readonly shared: string } {
  const own = claimedGitFolder(checkout) ?? join(checkout, ".git");
  return { own, shared: resolve(own, tryReadText(join(own, "commondir"))?.trim() ?? ".") };
}

/** The file that a setting includes, whatever its condition. */
export function includedFile({ key, path, file }: GitSetting): string | undefined {
  return path && key.startsWith("include") ? resolve(dirname(file), path) : undefined;
}

/**
 * Asks git for the settings in force in `cwd`, or for those in one `file`. This runs no program that the settings name.
 * Gives none if git is missing, and only the settings before the fault if a file is broken.
 * @throws HookcageError when git does not answer.
 */
export function askGit(whereabouts: Whereabouts, { cwd = "/", file }: { cwd?: string; file?: string }): GitSetting[] {
  const listing = ["config", "--list", "--null", "--show-scope", "--show-origin", ...(file ? ["--file", file] : [])];
  const output = runGit(whereabouts, listing, cwd, file ? { GIT_CONFIG_NOSYSTEM: "1" } : gitVariables(whereabouts));
  if (output === undefined)
    throw new HookcageError("git did not list its settings", { run: "git config --list --show-origin" });
  const records = output.matchAll(/([^\0]*)\0[^:\0]*:([^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g);
  return [...records].map(([, scope = "", origin = "", key = "", value]) => ({
    scope,
    file: resolve(cwd, origin),
    key,
    value,
    path: value && PATH_KEY.test(key) ? pathMeantBy(value, whereabouts) : undefined,
  }));
}

/** Has git expand `~`, `~user` and `%(prefix)`. */
function pathMeantBy(value: string, whereabouts: Whereabouts): string | undefined {
  // Git gives no path for an absent optional file, but the path must be protected so that a hook cannot create it.
  const path = value.replace(/^:\(optional\)/, "");
  if (!/^[~%]/.test(path)) return path;
  const question = ["-c", `hookcage.path=${path}`, "config", "--null", "--type=path", "hookcage.path"];
  return runGit(whereabouts, question, "/", gitVariables(whereabouts))?.slice(0, -1) || undefined;
}

/** The files in a checkout's index, relative to its top. None if git will not or cannot say. */
export function trackedFiles(whereabouts: Whereabouts, checkout: string): string[] {
  return listFiles(whereabouts, ["ls-files", "-z"], checkout);
}

/** The `paths` that git ignores and does not track, whether or not they exist. All are relative to the workspace. */
export function ignoredFiles(whereabouts: Whereabouts, paths: readonly string[]): string[] {
  const input = paths.map((path) => `./${path}\0`).join("");
  const ignored = listFiles(whereabouts, ["check-ignore", "-z", "--stdin"], whereabouts.locations.workspace, input);
  return paths.filter((path) => ignored.includes(`./${path}`));
}

function listFiles(whereabouts: Whereabouts, words: readonly string[], cwd: string, input?: string): string[] {
  // The repository's settings could otherwise have git start a program, to watch files or to fetch.
  const variables = { ...gitVariables(whereabouts), GIT_ALLOW_PROTOCOL: "" };
  return runGit(whereabouts, ["-c", "core.fsmonitor=", ...words], cwd, variables, input)?.split("\0") ?? [];
}

/** Gives git's output: empty if git is not installed, and `undefined` if git timed out. */
function runGit(
  { locations, environment }: Whereabouts,
  words: readonly string[],
  cwd: string,
  variables: Record<string, string>,
  input = "",
): string | undefined {
  const PATH = `${environment.PATH ?? ""}:${STANDARD_PATH}`;
  const git = findTrustedProgram("git", { locations, environment: { PATH } });
  if (!git) return "";
  const { stdout, signalCode } = Bun.spawnSync([git, "--no-pager", ...words], {
    cwd,
    env: { ...variables, PATH: STANDARD_PATH },
    stdio: [Buffer.from(input), "pipe", "ignore"],
    timeout: PATIENCE_MS,
  });
  return signalCode ? undefined : stdout.toString();
}

/** Quotes text for use as a value or a subsection in a git configuration file. */
export function quoteForGit(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
