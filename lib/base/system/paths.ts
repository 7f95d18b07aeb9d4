import { dirname, join, resolve } from "node:path";

/** Whether `path` is `folder` or lies beneath it. Both are absolute and normalised. */
export function isWithin(path: string, folder: string): boolean {
  return path.startsWith(folder) && (path.length === folder.length || path[folder.length] === "/" || folder === "/");
}

/** Makes a path from a hook file absolute: `~` is the home folder, and the rest is relative to `base`. */
export function expandPath(path: string, base: string, home: string): string {
  return path === "~" || path.startsWith("~/") ? resolve(join(home, path.slice(1))) : resolve(base, path);
}

/** The inverse of `expandPath`: the short spelling a person would write. */
export function abbreviatePath(path: string, base: string, home: string): string {
  if (isWithin(path, base) && !isWithin(home, base)) return path.slice(base.length + 1) || ".";
  return isWithin(path, home) ? `~${path.slice(home.length)}` : path;
}

export function escapeGlob(path: string): string {
  return path.replace(/[*?[\]{}!\\]/g, "\\$&");
}

/** `path` and each folder above it, nearest first. */
export function* ancestry(path: string): Generator<string> {
  for (let folder = path; ; folder = dirname(folder)) {
    yield folder;
    if (folder === "/") return;
  }
}
