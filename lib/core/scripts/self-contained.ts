import { loaderFor, type PluginModule, SUPPLIED_MODULES } from "./modules.ts";

/** The globals that reach nothing outside the program. */
export const INERT_GLOBALS = `Array BigInt Boolean Buffer Date Error Infinity Intl JSON Map Math NaN Number Object Promise RangeError
  RegExp Set String Symbol TextDecoder TextEncoder TypeError URL URLSearchParams Uint8Array WeakMap WeakSet atob btoa
  decodeURI decodeURIComponent encodeURI encodeURIComponent isFinite isNaN parseFloat parseInt structuredClone undefined`;

/** Ways to load more code, to change what all code shares, and the API's own ways to files and programs. */
const REACHES_OUT =
  /\b(require|module|exports|constructor|prototype|__proto__|\w*PrototypeOf|set\w+(Config|Message)|fileLookup|shellFiles|runInstalled)\b|\bimport\s*[.(]|\b[A-Z]\w*\.\w+\s*[?|]*=[^=]|\bObject\.(assign|define\w+)\(\s*[A-Z]|\bRegExp\.(?!escape)/;
/** A name that is no property. */
const NAME = /(?<![\w$]|[^.]\.)[A-Za-z_$][\w$]*/g;

/**
 * Whether a plugin can do nothing but work out a verdict: it imports no package, prints nothing, and touches no file,
 * timer or process. This goes by its words, comments too, so in doubt it says no. Code can be written to get past it.
 */
export function isSelfContained(modules: readonly PluginModule[]): boolean {
  return modules.every((module) => {
    if (/\/node_modules\/|\.c[jt]s$/.test(module.path)) return false;
    const loader = loaderFor(module.path);
    if (loader !== "ts" && loader !== "js") return !loader.endsWith("sx");
    return !REACHES_OUT.test(module.source) && usesInertGlobals(module.source) && importsOwnFiles(module);
  });
}

function usesInertGlobals(source: string): boolean {
  const globals = [...new Set(source.match(NAME))].filter((name) => Object.hasOwn(globalThis, name));
  return globals.length === 0 || new Set(globals).isSubsetOf(new Set(INERT_GLOBALS.split(/\s+/)));
}

function importsOwnFiles({ source, imports }: PluginModule): boolean {
  const known = [...SUPPLIED_MODULES, ...imports.map(([specifier]) => specifier)];
  const named = source.match(/(?<=\b(from|import)\s*["'])[^"']*/g) ?? [];
  return named.every((specifier) => known.includes(specifier));
}
