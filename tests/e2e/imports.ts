import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ROOT } from "../support/world.ts";

const IMPORT = /(?:\bfrom |^import |\b(?:import|require|require as Load\))\(\s*)"(?<name>[^"]+)"/gm;
const TYPE_IMPORT = /^(?:import|export) type [^;]*;/gm;

/** What a piece of source imports: values and types, at once or when needed. A path is relative to the project. */
export function importsIn(text, file) {
  // `hookcage new` holds the text of plugins.
  return [...text.replace(/`[^`]*from "hookcage"[^`]*`/g, "").matchAll(IMPORT)].map(({ groups: { name } }) =>
    name.startsWith(".") ? relative(ROOT, join(ROOT, dirname(file), name)) : name,
  );
}

export function importsOf(file, { types = true } = {}) {
  const text = readFileSync(join(ROOT, file), "utf8");
  return importsIn(types ? text : text.replace(TYPE_IMPORT, ""), file);
}

export const SOURCES = [...new Bun.Glob("{lib,plugins}/**/*.ts").scanSync(ROOT), "mod.ts"].sort();
