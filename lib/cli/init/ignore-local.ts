import { basename, dirname, join } from "node:path";
import { lstat, nodeFs, tryReadText } from "../../base/system/files.ts";
import { LOCAL_FILE } from "../../core/config/sources.ts";

/** Adds hooks.local.json to .hookcage/.gitignore. Gives the path of the .gitignore if it was written. */
export function ignoreLocalFile(workspace: string): string | undefined {
  const [path, name] = [join(workspace, dirname(LOCAL_FILE), ".gitignore"), basename(LOCAL_FILE)];
  const text = tryReadText(path) ?? "";
  if (text.split(/\r?\n/).includes(name) || lstat(path)?.isFile() === false) return undefined;
  nodeFs().appendFileSync(path, `${text === "" || text.endsWith("\n") ? "" : "\n"}${name}\n`);
  return path;
}
