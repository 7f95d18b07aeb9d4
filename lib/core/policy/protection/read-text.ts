import { hasCode } from "../../../base/errors.ts";
import { lstat, readRegularFile, realPath } from "../../../base/system/files.ts";

/**
 * The text of a file that may name something to protect. A file that we may not read counts as empty, since the user's
 * other programs cannot read it either.
 * @throws for any other failure, since treating the file as empty would leave what it names unprotected.
 */
export function readText(path: string, limit: number): string {
  if (!lstat(realPath(path))?.isFile()) return "";
  try {
    return new TextDecoder().decode(readRegularFile(path, limit)?.bytes);
  } catch (error) {
    if (hasCode(error, "EACCES")) return "";
    throw error;
  }
}
