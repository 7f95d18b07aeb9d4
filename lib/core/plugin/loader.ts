import { writeAll } from "../../base/system/descriptor.ts";
import { loaderFor, type PluginModule } from "../scripts/modules.ts";

/** Imports a plugin so that every module comes from `modules`, whatever is on disk by now. */
export async function importPlugin(entry: string, modules: readonly PluginModule[]): Promise<{ default?: unknown }> {
  const byPath = new Map(modules.map((module) => [module.path, module]));
  // Loaded beforehand, because `require` cannot wait for a module.
  const supplied = await suppliedModules(modules);
  if (mentions(modules, /process\W{1,3}std(out|err)|\}\s*(=\s*|from\s*["'](node:)?)process\b/)) makeStreamsBlock();
  Bun.plugin({
    name: "hookcage",
    setup(build) {
      for (const [name, exports] of Object.entries(supplied)) {
        build.module(name, () => ({ exports: { ...exports }, loader: "object" }));
      }
      build.onResolve({ filter: /.*/ }, ({ path, importer }) => {
        const target = byPath.get(importer)?.imports.find(([specifier]) => specifier === path)?.[1];
        const known = target ?? (byPath.has(path) ? path : undefined);
        return known === undefined ? undefined : { path: known };
      });
      build.onLoad({ filter: /^(?!\/\$bunfs\/)/ }, ({ path }) => {
        const module = byPath.get(path);
        if (!module) throw new Error(`Cannot load ${path}: a plugin may only import files that it names plainly`);
        const loader = loaderFor(path);
        // Served as CommonJS, JSON is the same value to `require` and to `import`.
        if (loader === "json") return { contents: `module.exports = ${module.source}`, loader: "js" };
        return { contents: module.source, loader };
      });
    },
  });
  try {
    return await import(entry);
  } catch (error) {
    const position = (await import("./import-position.ts")).positionOfImport(error, modules);
    throw position ? { message: (error as Error).message, position } : error;
  }
}

/** All of a plugin's source is at hand, so it is spared loading what it cannot be using. */
async function suppliedModules(modules: readonly PluginModule[]): Promise<Record<string, object>> {
  const mayParseShell = mentions(modules, /shellCommands|(\*\s*(as\s+\S+\s+)?from|\()\s*["'`]hookcage["'`]/);
  return {
    hookcage: await (mayParseShell ? import("./api.ts") : import("./light-api.ts")),
    ...(mentions(modules, /["'`]valibot["'`]/) ? { valibot: await import("./valibot.ts") } : {}),
  };
}

function mentions(modules: readonly PluginModule[], pattern: RegExp): boolean {
  return modules.some(({ source }) => pattern.test(source));
}

/** Bun queues what a pipe has no room for and drops it at exit, which would cut a long verdict in half. */
function makeStreamsBlock(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      writeAll(stream.fd, chunk);
      const done = rest.at(-1);
      if (typeof done === "function") queueMicrotask(() => done());
      return true;
    };
  }
}
