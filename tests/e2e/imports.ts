import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ROOT } from "../support/world.ts";

const IMPORT = /(?:from |import\(|require\()"(?<name>[^"]+)"/g;

/** What a source file imports: values and types, at once or when needed. */
export function importsOf(file) {
  const text = readFileSync(join(ROOT, file), "utf8").replace(/`[^`]*from "hookcage"[^`]*`/g, "");
  return [...text.matchAll(IMPORT)].map(({ groups: { name } }) => ({
    target: name.startsWith(".") ? relative(ROOT, join(ROOT, dirname(file), name)) : name,
  }));
}

export const SOURCES = [...new Bun.Glob("{lib,plugins}/**/*.ts").scanSync(ROOT)].sort();
