import { join, relative, resolve } from "node:path";
import { isRecord } from "../../../base/json.ts";
import { realPath, tryReadText } from "../../../base/system/files.ts";
import { parseObject } from "../../event/exact-json.ts";
import { PROJECT_SETTINGS } from "./drop-in.ts";

export interface PackPlace {
  readonly name: string;
  readonly folder: string;
  /** The folder for the pack's data that outlasts updates, if the pack already has one. */
  readonly data?: string;
}

/** The Claude Code plugins from marketplaces that are installed and enabled for this workspace. */
export function enabledPlugins(home: string, workspace: string): PackPlace[] {
  const plugins = join(home, ".claude/plugins");
  const installed = Object.entries(fieldOf(join(plugins, "installed_plugins.json"), "plugins"));
  if (installed.length === 0) return [];
  const settings = [join(home, ".claude/settings.json"), ...PROJECT_SETTINGS.map((name) => join(workspace, name))];
  const enabled = Object.assign({}, ...settings.map((path) => fieldOf(path, "enabledPlugins")));

  return installed.flatMap(([name, entries]) => {
    const copies = [entries].flat().filter(isRecord);
    const copy =
      copies.find(({ projectPath }) => projectPath === workspace) ??
      copies.find(({ projectPath }) => !projectPath) ??
      copies[0];
    if (!enabled[name] || typeof copy?.installPath !== "string") return [];
    const folder = realPath(resolve(plugins, copy.installPath));
    return { name, folder, data: join(plugins, "data", name.replace(/[^\w-]/g, "-")) };
  });
}

/** The full name, such as "notes@shop", of the plugin whose installed copy is `folder`. */
export function pluginInstalledIn(folder: string, home: string): string | undefined {
  const [, marketplace, name] =
    /^([^/.][^/]*)\/([^/]+)\/[^/]+$/.exec(relative(realPath(join(home, ".claude/plugins/cache")), folder)) ?? [];
  if (name) return `${name}@${marketplace}`;
  const plugins = join(home, ".claude/plugins");
  const isThere = (copy: unknown): boolean =>
    isRecord(copy) && realPath(resolve(plugins, String(copy.installPath))) === folder;
  return Object.entries(fieldOf(join(plugins, "installed_plugins.json"), "plugins")).find(([, copies]) =>
    [copies].flat().some(isThere),
  )?.[0];
}

/** An object at the top of one of Claude Code's JSON files. It is empty if the file cannot be read. */
export function fieldOf(path: string, name: string): Record<string, unknown> {
  const value = parseObject(tryReadText(path)?.replace(/^\uFEFF/, "") ?? "")?.[name];
  return isRecord(value) ? value : {};
}
