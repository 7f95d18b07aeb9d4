import { join } from "node:path";

const FOLDER = String.raw`(?:__dirname|import\.meta\.dir(?:name)?)`;
const STRING = String.raw`["'][^"'\n]*["']`;
/** The ways in which JavaScript spells a path from its own folder. Each captures the rest of the path. */
const SPELLINGS = [
  String.raw`(?:join|resolve)\(\s*${FOLDER}((?:\s*,\s*${STRING})+)\s*,?\s*\)`,
  String.raw`${FOLDER}\s*\+\s*(${STRING})(?!\s*\+)`,
  String.raw`\$\{${FOLDER}\}([^\x60$\n]*)\x60`,
  String.raw`URL\(\s*(${STRING})\s*,\s*import\.meta\.url`,
];

/** The paths that JavaScript builds from its own `folder` and plain strings, as with `join(__dirname, "a.js")`. */
export function pathsBesideModule(text: string, folder: string): string[] {
  return SPELLINGS.flatMap((spelling) => [...text.matchAll(new RegExp(spelling, "g"))]).map(([, rest = ""]) => {
    const parts = rest.match(new RegExp(STRING, "g"))?.map((quoted) => quoted.slice(1, -1));
    return join(folder, ...(parts ?? [rest]));
  });
}
