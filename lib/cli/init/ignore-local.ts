import { basename, dirname, join } from "node:path";
import { lstat, nodeFs, tryReadText } from "../../base/system/files.ts";
import { LOCAL_FILE } from "../../core/config/sources.ts";

/** Adds hooks.local.json to .hookcage/.gitignore. */
export function ignoreLocalFile(workspace: string): void {
  ignoreFiles(join(workspace, dirname(LOCAL_FILE)), [basename(LOCAL_FILE)]);
}

/** Adds names to a folder's .gitignore. Gives the path of that file if it was written. */
export function ignoreFiles(folder: string, names: readonly string[]): string | undefined {
  const path = join(folder, ".gitignore");
  const text = tryReadText(path) ?? "";
  const missing = names.filter((name) => !text.split(/\r?\n/).includes(name));
  if (missing.length === 0 || lstat(path)?.isFile() === false) return undefined;
  nodeFs().appendFileSync(path, `${text === "" || text.endsWith("\n") ? "" : "\n"}${missing.join("\n")}\n`);
  return path;
}
