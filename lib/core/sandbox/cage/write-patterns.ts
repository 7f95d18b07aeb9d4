import { basename, dirname, extname } from "node:path";
import { languageByName } from "../../../base/shell/languages.ts";
import { wildcardAccepts } from "../../../base/text/wildcard.ts";

/** Whether a write grant has a `*`, which matches any text, in its last name. Such a grant covers only files. */
export function isPattern(grant: string): boolean {
  return basename(grant).includes("*");
}

export function namesGrant(path: string, grant: string): boolean {
  if (path === grant) return true;
  if (!isPattern(grant) || dirname(path) !== dirname(grant) || !wildcardAccepts(basename(grant), basename(path)))
    return false;
  // The `*` never matches a code extension: /tmp/js* must not let a hook plant json.py.
  const isCode = languageByName(path) || languageByName(path.toLowerCase()) || /\.(py[cw]|pth|so)$/i.test(path);
  return !isCode || extname(grant) === extname(path);
}
