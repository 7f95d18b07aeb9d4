import { expandPath, isWithin } from "../lib/base/system/paths.ts";
import { tracer } from "../lib/base/system/trace.ts";

export interface Places {
  readonly home: string;
  readonly workspace: string;
}

/**
 * Tests absolute paths against globs. One without a slash matches a name at any depth, `~/` starts at home, and the
 * rest start at the workspace. A glob that matches a folder matches all that is in it.
 */
export function globMatcher(globs: readonly string[], places: Places): (path: string) => boolean {
  const matchers = globs.map((glob) => matcherFor(glob.replace(/\/(\*\*)?$/, ""), glob.includes("/**"), places));
  return (path) => matchers.some((matches) => matches(path));
}

function matcherFor(glob: string, isAnchored: boolean, { home, workspace }: Places): (path: string) => boolean {
  if (!isAnchored && !glob.includes("/")) {
    const name = new Bun.Glob(glob);
    // The folders above the workspace do not count, or "build" would match all of /build/project.
    const namesIn = (path: string): string[] => path.slice(isWithin(path, workspace) ? workspace.length : 0).split("/");
    return (path) => namesIn(path).some((part) => part !== "" && name.match(part));
  }
  // The plain start is kept out of the glob: it may be a link, and the workspace's own path may hold brackets.
  const parts = glob.split("/");
  const wild = parts.findIndex((part) => /[*?[{]/.test(part));
  const plain = wild < 0 ? glob : parts.slice(0, wild).join("/") || (glob.startsWith("/") ? "/" : ".");
  const base = expandPath(plain, workspace, home);
  const bases = [base, tracer()(base).path];
  const rest = parts.slice(wild).join("/");
  const tests = [new Bun.Glob(rest), new Bun.Glob(`${rest}/**`)];
  return (path) =>
    bases.some((folder) => {
      if (!isWithin(path, folder)) return false;
      return wild < 0 || tests.some((test) => test.match(path.slice(folder.length).replace(/^\//, "")));
    });
}
