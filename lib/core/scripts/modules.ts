import type { Loader } from "bun";

/** The modules that the executable supplies, so that plugins need no node_modules. */
export const SUPPLIED_MODULES: readonly string[] = ["hookcage", "valibot"];

/** One file of a plugin, with where each of its imports leads. Paths are real and absolute. */
export interface PluginModule {
  readonly path: string;
  readonly source: string;
  readonly imports: readonly (readonly [specifier: string, path: string])[];
}

/** A plugin's code travels with its job, so its process loads the bytes that were checked and nothing from disk. */
export type PluginCode =
  { readonly builtin: string } | { readonly entry: string; readonly modules: readonly PluginModule[] };

const LOADERS: readonly Loader[] = ["ts", "tsx", "js", "jsx", "json", "jsonc", "toml", "yaml"];

export function loaderFor(path: string): Loader {
  const extension = path.slice(path.lastIndexOf(".") + 1);
  const name = extension === "yml" ? "yaml" : extension.replace(/^[cm](?=[jt]s$)/, "");
  return LOADERS.find((loader) => loader === name) ?? "text";
}

/** Whether a plugin's code names the API's state. Only then does it get stores, so that others pay nothing for them. */
export function keepsState({ source }: PluginModule): boolean {
  return source.includes("sessionState") || source.includes("workspaceState");
}
