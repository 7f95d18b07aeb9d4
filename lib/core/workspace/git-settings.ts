import { dirname, join, resolve } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { tryReadText } from "../../base/system/files.ts";
import { expandPath } from "../../base/system/paths.ts";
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
}

const PATIENCE_MS = 5000;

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

/** Where a checkout says that its git data is. Anyone can write such a claim, so it must never open anything. */
export function claimedGitFolders(checkout: string): { readonly own: string; readonly shared: string } {
  const own = claimedGitFolder(checkout) ?? join(checkout, ".git");
  return { own, shared: resolve(own, tryReadText(join(own, "commondir"))?.trim() ?? ".") };
}

/** The file that a setting includes, whatever its condition. */
export function includedFile({ key, value, file }: GitSetting, home: string): string | undefined {
  return value && /^include(if\..*)?\.path$/.test(key) ? expandPath(value, dirname(file), home) : undefined;
}

/**
 * Asks git for the settings in force in `cwd`, or for those written in one `file`. Listing them runs nothing that they
 * name. Without git there are none, and a broken file gives those before the fault.
 * @throws HookcageError when git does not answer.
 */
export function askGit(whereabouts: Whereabouts, { cwd = "/", file }: { cwd?: string; file?: string }): GitSetting[] {
  const { locations, environment } = whereabouts;
  const PATH = `${environment.PATH ?? ""}:${STANDARD_PATH}`;
  const git = findTrustedProgram("git", { locations, environment: { PATH } });
  if (!git) return [];
  const listing = ["config", "--list", "--null", "--show-scope", "--show-origin", ...(file ? ["--file", file] : [])];
  const { stdout, signalCode } = Bun.spawnSync([git, "--no-pager", ...listing], {
    cwd,
    env: { ...(file ? { GIT_CONFIG_NOSYSTEM: "1" } : gitVariables(whereabouts)), PATH: STANDARD_PATH },
    stdio: ["ignore", "pipe", "ignore"],
    timeout: PATIENCE_MS,
  });
  if (signalCode) throw new HookcageError("git did not list its settings", { run: "git config --list --show-origin" });
  const records = stdout.toString().matchAll(/([^\0]*)\0[^:\0]*:([^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g);
  return [...records].map(([, scope = "", origin = "", key = "", value]) => ({
    scope,
    file: resolve(cwd, origin),
    key,
    value,
  }));
}

/** Text as a value or a subsection in one of git's files. */
export function quoteForGit(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
