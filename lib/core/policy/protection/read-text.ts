import { hasCode } from "../../../base/errors.ts";
import { lstat, readRegularFile, realPath } from "../../../base/system/files.ts";

/**
 * The text of a file that may name something to protect. One that we may not read is closed to the user's other
 * programs too, and counts as empty.
 * @throws for any other failure, since taking that for an empty file would leave what it names unprotected.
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
