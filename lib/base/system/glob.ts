/**
 * hookcage's glob language, described in docs/built-ins.md. A glob without a slash matches a name at any depth.
 * `~/` starts at home, `/` at the root, and any other glob at the workspace. A folder's match covers its contents.
 */

import { expandPath, isWithin } from "./paths.ts";
import { tracer } from "./trace.ts";

/** The folders that globs start from. */
export interface GlobRoots {
  readonly home: string;
  readonly workspace: string;
  /** Further folders that stand for the workspace. */
  readonly checkouts?: readonly string[];
  /** The checkouts that the sandbox hides. Their links are resolved only when testing a path inside them. */
  readonly closedCheckouts?: readonly string[];
}

/** Makes a test of whether an absolute path matches any of the globs. */
export function globMatcher(globs: readonly string[], roots: GlobRoots): (path: string) => boolean {
  const folders = [...new Set([roots.workspace, ...(roots.checkouts ?? [])])];
  const linkedIn = (folder: string): string => (roots.closedCheckouts?.includes(folder) ? folder : "/");
  const matchers = globs.flatMap((glob) =>
    isBareName(glob)
      ? bareNameMatcher(glob, folders)
      : folders.map((folder) => pathMatcher(glob, folder, roots.home, linkedIn(folder))),
  );
  return (path) => matchers.some((matches) => matches(path));
}

function isBareName(glob: string): boolean {
  return !glob.replace(/\/$/, "").includes("/");
}

/** A closing `/` or `/**` adds nothing, since a folder stands for its contents. */
function withoutTail(glob: string): string {
  return glob.replace(/(?<=.)\/(\*\*)?$/, "");
}

function withContents(pattern: string): Bun.Glob[] {
  return [new Bun.Glob(pattern), new Bun.Glob(`${pattern}/**`)];
}

function bareNameMatcher(glob: string, folders: readonly string[]): (path: string) => boolean {
  const test = new Bun.Glob(withoutTail(glob));
  const outermostFirst = folders.toSorted((one, other) => one.length - other.length);
  return (path) => {
    // The folders above the workspace do not count, or "build" would match all of /build/project.
    const names = path.slice(outermostFirst.find((folder) => isWithin(path, folder))?.length).split("/");
    return names.some((name) => name !== "" && test.match(name));
  };
}

/** Also matches through links in the glob's literal prefix, but only for paths within `linked`. */
function pathMatcher(glob: string, workspace: string, home: string, linked: string): (path: string) => boolean {
  // Keep the literal prefix out of the pattern: it may be a link, and the workspace's path may contain brackets.
  const names = withoutTail(glob).split("/");
  const firstWild = names.findIndex((name) => /[*?[{\\]/.test(name));
  const plain = firstWild < 0 ? names : names.slice(0, firstWild);
  const start = expandPath([...plain, "."].join("/"), workspace, home);
  let realStart: string | undefined;
  const tests = firstWild < 0 ? undefined : withContents(names.slice(firstWild).join("/"));
  const matchesFrom = (folder: string, path: string): boolean =>
    isWithin(path, folder) &&
    (!tests || tests.some((test) => test.match(path.slice(folder.length).replace(/^\//, ""))));
  return (path) => {
    if (matchesFrom(start, path)) return true;
    if (!isWithin(path, linked)) return false;
    realStart ??= tracer()(start).path;
    return matchesFrom(realStart, path);
  };
}
