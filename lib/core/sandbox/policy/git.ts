import { join, resolve } from "node:path";
import { realPath } from "../../../base/system/files.ts";
import { expandPath } from "../../../base/system/paths.ts";
import type { Locations } from "../../workspace/locations.ts";
import { claimedGitFolder, sharedGitFolder } from "../../workspace/workspace.ts";
import { formatGitConfig, type GitSetting, readGitConfig } from "./git-config.ts";

/** The user's git config can hold tokens, so hooks get a copy with only what queries need. */
const SHARED_KEYS = ["user.name", "user.email", "safe.directory", "core.excludesfile", "core.autocrlf"];

export interface GitView {
  /** The text of the global config that hooks see. */
  readonly identity: string;
  readonly readable: readonly string[];
  /** Paths whose content git would later run or obey, unconfined. */
  readonly obeyed: () => string[];
}

export function gitView({ home, workspace, repository }: Locations): GitView {
  const applies = (condition: string): boolean => {
    const pattern = /^gitdir(?:\/i)?:(.+)/.exec(condition)?.[1];
    if (!pattern) return false;
    const anchored = /^[~/]/.test(pattern) ? pattern.replace(/^~/, () => home) : `**/${pattern}`;
    return new Bun.Glob(anchored.replace(/\/$/, "/**")).match(join(repository, ".git"));
  };
  const global = [".config/git/config", ".gitconfig"].flatMap((name) => readGitConfig(join(home, name), home, applies));
  const outside = sharedGitFolder(workspace) ?? submoduleGitFolder(workspace, home);

  const obeyed = (): string[] => {
    const own = claimedGitFolder(workspace) ?? join(workspace, ".git");
    const files = [join(outside ?? own, "config"), join(own, "config.worktree")];
    const all = [...global, ...files.flatMap((path) => readGitConfig(path, home, () => true))];
    const folders = valuesOf(all, "core.hookspath").map((path) => expandPath(path, workspace, home));
    // Husky points git at .husky/_, whose stubs run the scripts one folder up.
    return [own, ...folders.map((path) => path.replace(/\/_$/, "")), ...valuesOf(all, "include.path")];
  };
  return {
    identity: formatGitConfig(global.filter(([key]) => SHARED_KEYS.includes(key))),
    readable: [
      join(home, ".config/git/ignore"),
      join(home, ".config/git/attributes"),
      ...valuesOf(global, "core.excludesfile").map((path) => expandPath(path, home, home)),
      ...(outside ? [outside] : []),
    ],
    obeyed,
  };
}

function valuesOf(settings: readonly GitSetting[], wanted: string): string[] {
  return settings.filter(([key, value]) => key === wanted && value !== "").map(([, value]) => value);
}

/** A submodule's data lies in its parent. As with a worktree, it counts only if it points back. */
function submoduleGitFolder(workspace: string, home: string): string | undefined {
  const folder = claimedGitFolder(workspace);
  if (!folder) return undefined;
  const settings = readGitConfig(join(folder, "config"), home, () => false);
  const pointsBack = valuesOf(settings, "core.worktree").some((path) => realPath(resolve(folder, path)) === workspace);
  return pointsBack ? folder : undefined;
}
