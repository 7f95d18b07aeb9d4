import { basename, isAbsolute, join, resolve } from "node:path";
import { listFolder, lstat } from "../../../base/system/files.ts";

/** Gemini searches 50 folders that git does not ignore. We cannot tell which, so we search more. */
const SEARCHED_FOLDERS = 2000;

/**
 * The files that Gemini may take a tool's path to mean. Gemini repairs paths after hooks have seen them: it drops NULs
 * and a leading `@`, decodes `%2e`, and for an edit (`search`) looks in subfolders for a missing file.
 */
export function pathsMeant(given: string, cwd: string, search: boolean): string[] {
  const literal = given.replaceAll("\0", "");
  const [head = ""] = literal.split("/");
  const path = /^@./.test(literal) && !lstat(resolve(cwd, head)) ? literal.replace(/^@[\\/]*/, "") : literal;
  const direct = resolve(percentDecoded(resolve(cwd, path)));
  const found = search && !isAbsolute(path) && !lstat(direct) ? filesEndingIn(path, cwd) : [];
  return found.length > 0 ? found : [direct];
}

function percentDecoded(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    // A lone % is an ordinary character, for Gemini too.
    return path;
  }
}

function filesEndingIn(suffix: string, root: string): string[] {
  const folders = [root];
  const found: string[] = [];
  for (const folder of folders) {
    for (const entry of listFolder(folder)) {
      const path = join(folder, entry.name);
      if (entry.name === basename(suffix) && path.endsWith(suffix)) found.push(path);
      const worthSearching = entry.isFolder && entry.name !== ".git" && entry.name !== "node_modules";
      if (worthSearching && folders.length < SEARCHED_FOLDERS) folders.push(path);
    }
  }
  return found;
}
