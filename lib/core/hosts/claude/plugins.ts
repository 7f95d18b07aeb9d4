import { join, relative, resolve } from "node:path";
import { isRecord } from "../../../base/json.ts";
import { realPath, tryReadText } from "../../../base/system/files.ts";
import { parseObject } from "../../event/exact-json.ts";
import { PROJECT_SETTINGS } from "./drop-in.ts";

export const PLUGIN_MANIFEST = ".claude-plugin/plugin.json";

/** The Claude Code plugins from marketplaces that are installed and enabled for this workspace. */
export function enabledPlugins(userFolder: string, workspace: string): { name: string; path: string }[] {
  const plugins = join(userFolder, "plugins");
  const installed = Object.entries(fieldOf(join(plugins, "installed_plugins.json"), "plugins"));
  if (installed.length === 0) return [];
  const settings = [join(userFolder, "settings.json"), ...PROJECT_SETTINGS.map((name) => join(workspace, name))];
  const enabled = Object.assign({}, ...settings.map((path) => fieldOf(path, "enabledPlugins")));

  return installed.flatMap(([name, entries]) => {
    const copies = [entries].flat().filter(isRecord);
    const copy =
      copies.find(({ projectPath }) => projectPath === workspace) ??
      copies.find(({ projectPath }) => !projectPath) ??
      copies[0];
    if (!enabled[name] || typeof copy?.installPath !== "string") return [];
    return { name, path: realPath(folderInLocalMarketplace(name, plugins) ?? resolve(plugins, copy.installPath)) };
  });
}

/** Claude Code loads the plugins of a marketplace that is a local folder from there, and not from their copies. */
function folderInLocalMarketplace(fullName: string, plugins: string): string | undefined {
  const [name, marketplace = ""] = fullName.split(/@(?=[^@]*$)/);
  const { source, path } = recordIn(fieldOf(join(plugins, "known_marketplaces.json"), marketplace).source);
  if (source !== "directory" || typeof path !== "string") return undefined;
  const entries = [fileOfClaude(join(path, ".claude-plugin/marketplace.json")).plugins].flat().filter(isRecord);
  const folder = entries.find((entry) => entry.name === name)?.source;
  return typeof folder === "string" ? resolve(path, folder) : undefined;
}

/** The folder in which a Claude Code plugin keeps the data that outlasts its updates. */
export function dataFolderOf(name: string, userFolder: string): string {
  return join(userFolder, "plugins/data", name.replace(/[^\w-]/g, "-"));
}

/** The full name, such as "notes@shop", of the plugin whose installed copy is `folder`. */
export function pluginInstalledIn(folder: string, home: string): string | undefined {
  const [, marketplace, name] =
    /^([^/.][^/]*)\/([^/]+)\/[^/]+$/.exec(relative(realPath(join(home, ".claude/plugins/cache")), folder)) ?? [];
  if (name) return `${name}@${marketplace}`;
  const plugins = join(home, ".claude/plugins");
  const isThere = (copy: unknown): boolean =>
    isRecord(copy) && typeof copy.installPath === "string" && realPath(resolve(plugins, copy.installPath)) === folder;
  return Object.entries(fieldOf(join(plugins, "installed_plugins.json"), "plugins")).find(([name, copies]) =>
    [copies, { installPath: folderInLocalMarketplace(name, plugins) }].flat().some(isThere),
  )?.[0];
}

/** One of Claude Code's JSON files. It is empty if the file cannot be read. */
export function fileOfClaude(path: string): Record<string, unknown> {
  return parseObject(tryReadText(path)?.replace(/^\uFEFF/, "") ?? "") ?? {};
}

/** An object at the top of one of Claude Code's JSON files. */
export function fieldOf(path: string, name: string): Record<string, unknown> {
  return recordIn(fileOfClaude(path)[name]);
}

export function recordIn(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}
