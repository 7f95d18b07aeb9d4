import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ROOT } from "../support/world.ts";

const IMPORT =
  /(?<type>import type [^;]*?|export type [^;]*?|typeof )?(?<how>from |import\(|require\()"(?<name>[^"]+)"/g;

/** What a source file imports. `eager` imports load with it; the others are types, or load when they are needed. */
export function importsOf(file) {
  const text = readFileSync(join(ROOT, file), "utf8").replace(/`[^`]*from "hookcage"[^`]*`/g, "");
  return [...text.matchAll(IMPORT)].map(({ groups: { type, how, name } }) => ({
    target: name.startsWith(".") ? relative(ROOT, join(ROOT, dirname(file), name)) : name,
    eager: !type && how === "from ",
  }));
}

export const SOURCES = [...new Bun.Glob("{lib,plugins}/**/*.ts").scanSync(ROOT)].sort();
