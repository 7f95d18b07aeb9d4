// Evaluated while compiling: scripts/compile.ts puts the value in this module's place.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import api from "./api-declarations.json";

function folderOf(name: string, dependent: string): string {
  return dirname(Bun.resolveSync(`${name}/package.json`, dependent));
}

function declarationsOf(name: string, folder: string, pattern = "**/*.d.ts"): [string, string][] {
  return [pattern, "package.json", "LICENSE*"]
    .flatMap((wanted) => [...new Bun.Glob(wanted).scanSync(folder)].sort())
    .filter((path) => !path.includes("node_modules/"))
    .map((path) => [join(name, path), readFileSync(join(folder, path), "utf8")]);
}

const bun = folderOf("bun-types", import.meta.dir);
const node = folderOf("@types/node", bun);
const files = [
  ...Object.entries(api).map(([path, lines]) => [join("hookcage", path), `${lines.join("\n")}\n`]),
  ...declarationsOf("valibot", folderOf("valibot", import.meta.dir), "dist/index.d.mts"),
  ...declarationsOf("bun-types", bun),
  ...declarationsOf("@types/node", node),
  ...declarationsOf("undici-types", folderOf("undici-types", node)),
];

/** The declarations of all that a plugin can import: `[path in node_modules, text]` pairs, as zstd JSON in base64. */
export const PACKED_TYPES: string = Bun.zstdCompressSync(JSON.stringify(files), { level: 9 }).toString("base64");
