import { loaderFor, type PluginModule, SUPPLIED_MODULES } from "./modules.ts";

/** The globals that reach nothing outside the program. */
export const INERT_GLOBALS = `Array BigInt Boolean Buffer Date Error Infinity Intl JSON Map Math NaN Number Object Promise RangeError
  RegExp Set String Symbol TextDecoder TextEncoder TypeError URL URLSearchParams Uint8Array WeakMap WeakSet atob btoa
  decodeURI decodeURIComponent encodeURI encodeURIComponent isFinite isNaN parseFloat parseInt structuredClone undefined`;

/** Matches code that loads more code, changes shared objects, or calls the API's file, state and process helpers. */
const REACHES_OUT =
  /\b(require|module|exports|constructor|prototype|__proto__|\w*PrototypeOf|set\w+(Config|Message)|fileLookup|shellFiles|runInstalled|transcript|(session|workspace)State)\b|\bimport\s*[.(]|\b[A-Z]\w*\.\w+\s*[?|]*=[^=]|\bObject\.(assign|define\w+)\(\s*[A-Z]|\bRegExp\.(?!escape)/;
/** An identifier that is not a property access. */
const NAME = /(?<![\w$]|[^.]\.)[A-Za-z_$][\w$]*/g;

/**
 * Whether a plugin only computes a verdict: it imports no package, prints nothing, and touches no file, timer or
 * process. The test scans words, comments included, and says no when in doubt. Deliberate code can evade it.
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
