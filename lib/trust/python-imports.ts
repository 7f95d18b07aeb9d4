import { join } from "node:path";
import { inspect } from "../system/files.ts";
import { escapeGlob } from "./pin-reader.ts";

/** Standard modules that the commonly imported ones import in turn. */
const IMPORTED_INDIRECTLY =
  "_json _posixsubprocess ast bisect collections contextlib copy copyreg datetime dis enum fcntl fnmatch functools " +
  "gettext heapq inspect ipaddress keyword linecache locale math msvcrt ntpath operator random re reprlib select " +
  "selectors shutil signal string textwrap threading token tokenize traceback types typing urllib warnings weakref";

function importedModules(text: string): string[] {
  const imports = text.matchAll(/^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+\(?([\w., \t]+)/gm);
  return [...imports].flatMap(([, parent, list = ""]) => {
    const names = list.split(",").map((item) => item.trim().split(/\s/)[0] ?? "");
    return parent ? [parent, ...names.map((name) => `${parent}.${name}`)] : names;
  });
}

/** The files in `folder` that a Python script there imports. */
export function pythonSiblings(text: string, folder: string): string[] {
  return importedModules(text)
    .map((module) => join(folder, ...module.split(".")))
    .flatMap((stem) => [`${stem}.py`, join(stem, "__init__.py")])
    .filter((path) => inspect(path));
}

/** Python looks beside a script first, so a new `json.py` there would run as part of it. These globs would list it. */
export function pythonShadows(text: string, folder: string): string[] {
  const topLevel = importedModules(text).map((module) => module.split(".")[0] ?? "");
  const names = [...new Set([...topLevel, ...IMPORTED_INDIRECTLY.split(" ")])].filter(Boolean).sort().join(",");
  return [`{${names}}.{py,pyc,so}`, `{${names}}/__init__.{py,pyc}`].map((pattern) => join(escapeGlob(folder), pattern));
}
