import type { Writable } from "node:stream";
import { writeAll } from "../../base/system/descriptor.ts";
import { loaderFor, type PluginModule } from "../scripts/modules.ts";
import * as api from "./api.ts";

/** The modules of the plugin that is being loaded, or was loaded last. */
let byPath: ReadonlyMap<string, PluginModule> = new Map();
const served = new Set<string>();

/** Imports a plugin so that every module comes from `modules`, whatever is on disk by now. */
export async function importPlugin(entry: string, modules: readonly PluginModule[]): Promise<{ default?: unknown }> {
  if (byPath.size === 0) serveModules();
  // Plugins that share a process get fresh modules, so that none sees another's state.
  for (const { path } of modules) if (served.has(path)) delete require.cache[path];
  byPath = new Map(modules.map((module) => [module.path, module]));
  try {
    return await import(entry);
  } catch (error) {
    const position = (await import("./import-position.ts")).positionOfImport(error, modules);
    throw position ? { message: (error as Error).message, position } : error;
  }
}

function serveModules(): void {
  makeBlocking("stdout", 1);
  makeBlocking("stderr", 2);
  Bun.plugin({
    name: "hookcage",
    setup(build) {
      build.module("hookcage", () => ({ exports: { ...api }, loader: "object" }));
      build.module("valibot", () => ({ exports: { ...require("./valibot.ts") }, loader: "object" }));
      build.onResolve({ filter: /.*/ }, ({ path, importer }) => {
        const target = byPath.get(importer)?.imports.find(([specifier]) => specifier === path)?.[1];
        const known = target ?? (byPath.has(path) ? path : undefined);
        return known === undefined ? undefined : { path: known };
      });
      build.onLoad({ filter: /^(?!\/\$bunfs\/)/ }, ({ path }) => {
        const module = byPath.get(path);
        if (!module) throw new Error(`Cannot load ${path}: a plugin may only import files that it names plainly`);
        served.add(path);
        const loader = loaderFor(path);
        // Served as CommonJS, JSON is the same value to `require` and to `import`.
        if (loader === "json") return { contents: `module.exports = ${module.source}`, loader: "js" };
        return { contents: module.source, loader };
      });
    },
  });
}

/**
 * Replaces a stream with a blocking one. Bun's streams queue what a pipe has no room for and drop it at exit, which
 * would truncate a long verdict. The stream is made on first use: loading node:stream takes longer than most plugins.
 */
function makeBlocking(name: "stdout" | "stderr", fd: number): void {
  let stream: Writable | undefined;
  const write = (chunk: Uint8Array, _encoding: string, done: () => void): void => {
    writeAll(fd, chunk);
    done();
  };
  // Assign first, or Bun would build its own stream only to have it replaced.
  Object.assign(process, { [name]: undefined });
  Object.defineProperty(process, name, {
    get: () => (stream ??= Object.assign(new (require("node:stream").Writable)({ write }), { fd })),
    set: (replacement) => (stream = replacement),
  });
}
