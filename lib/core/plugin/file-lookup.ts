import { listNames } from "../../base/shell/pathnames.ts";
import { lstat, tryReadText } from "../../base/system/files.ts";
import { tracer } from "../../base/system/trace.ts";
import type { FileLookup, FoundFile } from "./helpers.ts";

export function fileLookup(): FileLookup {
  const trace = tracer();
  const find = (spelt: string): FoundFile => {
    const { path, kind, links } = trace(spelt);
    const entry = kind === "file" ? lstat(path) : undefined;
    const id = entry?.isFile() ? `${entry.dev}:${entry.ino}` : undefined;
    return { path, kind, links: links.map((link) => link.path), id };
  };
  return { find, list: listNames, read: tryReadText };
}
