import { listNames } from "../../base/shell/pathnames.ts";
import { lstat, tryReadText } from "../../base/system/files.ts";
import { tracer } from "../../base/system/trace.ts";
import type { FileLookup, FoundFile } from "./helpers.ts";

export function fileLookup(): FileLookup {
  const trace = tracer();
  const find = (spelt: string): FoundFile => {
    const { path, kind, links } = trace(spelt);
    const entry = kind === "file" ? lstat(path) : undefined;
    const file = entry?.isFile() ? entry : undefined;
    return {
      path,
      kind,
      links: links.map((link) => link.path),
      id: file && `${file.dev}:${file.ino}`,
      size: file?.size ?? 0,
    };
  };
  return { find, list: listNames, read: tryReadText };
}
