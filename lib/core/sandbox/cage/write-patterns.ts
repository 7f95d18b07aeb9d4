import { basename, dirname, extname } from "node:path";
import { languageByName } from "../../../base/shell/languages.ts";
import { wildcardAccepts } from "../../../base/text/wildcard.ts";

/** A `*` in the last name of a write grant stands for any text. Such a grant is for files alone. */
export function isPattern(grant: string): boolean {
  return basename(grant).includes("*");
}

export function namesGrant(path: string, grant: string): boolean {
  if (path === grant) return true;
  if (!isPattern(grant) || dirname(path) !== dirname(grant) || !wildcardAccepts(basename(grant), basename(path)))
    return false;
  // The star does not stand for the ending of code: /tmp/js* must not plant a json.py.
  const isCode = languageByName(path) || languageByName(path.toLowerCase()) || /\.(py[cw]|pth|so)$/i.test(path);
  return !isCode || extname(grant) === extname(path);
}
