import { isAbsolute } from "node:path";
import { listFolder } from "../system/files.ts";

/** The kernel refuses longer paths, so they name nothing. */
export const LONGEST_PATH = 4096;
const MOST_ENTRIES = 100_000;

/** Makes a path absolute but leaves `..` in it, since where that leads depends on the links before it. */
export function anchored(path: string, cwd: string): string {
  return isAbsolute(path) ? path : `${cwd}/${path}`;
}

/** Tests one file name against a shell pattern. As in the shell, only a dot matches a leading dot. */
function nameMatcher(pattern: string): (name: string) => boolean {
  const glob = new Bun.Glob(pattern.replace(/[{}\\]|^!/g, "\\$&"));
  return (name) => name === pattern || ((pattern.startsWith(".") || !name.startsWith(".")) && glob.match(name));
}

/**
 * Makes a function that lists the files matching an absolute shell pattern.
 * That function throws a RangeError once its calls have looked at `MOST_ENTRIES` entries in total.
 */
export function pathnameExpander(): (pattern: string) => string[] {
  let seen = 0;
  const namesIn = (folder: string): string[] => {
    const names = listNames(folder);
    seen += names.length + 1;
    if (seen > MOST_ENTRIES) throw new RangeError(`Its wildcards reach more than ${MOST_ENTRIES} files.`);
    return names;
  };
  return (pattern) => {
    let paths = [""];
    // Runs of plain names are added in one step.
    for (const piece of pattern.match(/(\/[^/*?[]*(?=\/|$))+|\/[^/]+/g) ?? []) {
      const matches = /[*?[]/.test(piece) ? nameMatcher(piece.slice(1)) : undefined;
      paths = paths.flatMap((path) =>
        matches ? namesIn(`${path}/`).flatMap((name) => (matches(name) ? `${path}/${name}` : [])) : path + piece,
      );
    }
    return paths;
  };
}

/** The names in a folder. As in shell globbing, a folder that cannot be listed is empty. */
export function listNames(folder: string): string[] {
  try {
    return listFolder(folder).map(({ name }) => name);
  } catch {
    return [];
  }
}
