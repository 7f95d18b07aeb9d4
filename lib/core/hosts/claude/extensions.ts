// Finds what Claude Code loads besides its settings, and what can therefore bring hooks. It reads only names.

import { basename, dirname, join, relative } from "node:path";
import { lstat, realPath } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { isWithin } from "../../../base/system/paths.ts";
import { enabledPlugins, fileOfClaude, PLUGIN_MANIFEST } from "./plugins.ts";

/** A Claude Code plugin, a skill or a subagent. A slash command counts as a skill. */
export interface Extension {
  readonly kind: "plugin" | "skill" | "subagent";
  /** A plugin's full name, such as "notes@shop". For the others, the name of the file or its folder. */
  readonly name: string;
  /** A plugin's folder, or else the Markdown file. */
  readonly path: string;
  /** The Claude Code plugin that brought this skill. */
  readonly plugin?: Extension;
}

/** The name of hookcage's own Claude Code plugin, and of its folder in `skills`. */
export const BRIDGE_NAME = "hookcage";

/** Claude Code's name for the place of a plugin that lies in a `skills` folder. */
export const SKILLS_FOLDER = "skills-dir";

/** All that a session in `workspace` loads. `userFolder` is usually ~/.claude. */
export function extensionsFor(userFolder: string, workspace: string): Extension[] {
  const others = foldersFor(userFolder, workspace).flatMap((folder) => [...skillsIn(folder), ...subagentsIn(folder)]);
  return [...pluginsFor(userFolder, workspace).flatMap(withItsSkills), ...others];
}

/** The plugins among those, without the bridge. */
export function pluginsFor(userFolder: string, workspace: string): Extension[] {
  const installed = enabledPlugins(userFolder, workspace).map((it): Extension => ({ kind: "plugin", ...it }));
  const bridge = realPath(join(userFolder, "skills", BRIDGE_NAME));
  return [...installed, ...foldersFor(userFolder, workspace).flatMap(pluginsIn)].filter(({ path }) => path !== bridge);
}

function foldersFor(userFolder: string, workspace: string): string[] {
  return [...new Set([userFolder, join(workspace, ".claude")].map(realPath))];
}

function pluginsIn(folder: string): Extension[] {
  return subfoldersOf(join(folder, "skills")).flatMap((path): Extension[] => {
    if (!lstat(join(path, PLUGIN_MANIFEST))) return [];
    const given = fileOfClaude(join(path, PLUGIN_MANIFEST)).name;
    const name = typeof given === "string" ? given : basename(path);
    return [{ kind: "plugin", name: `${name}@${SKILLS_FOLDER}`, path: realPath(path) }];
  });
}

export function subagentsIn(folder: string, seen?: Set<string>): Extension[] {
  return markdownIn(join(folder, "agents"), seen).map((path) => ({
    kind: "subagent",
    name: basename(path, ".md"),
    path,
  }));
}

export function skillAt(path: string, plugin?: Extension): Extension {
  const name = basename(path) === "SKILL.md" ? basename(dirname(path)) : basename(path, ".md");
  return { kind: "skill", name, path, plugin };
}

/** The folder that `$CLAUDE_PLUGIN_ROOT` names in the extension's hooks. */
export function folderOfExtension({ kind, path, plugin }: Extension): string {
  return kind === "plugin" ? path : (plugin?.path ?? realPath(dirname(path)));
}

/**
 * How messages name an extension, and what its approval is filed under. Skills and subagents go by their path from
 * `base`, since many can share a name.
 */
export function titleOfExtension({ kind, name, path, plugin }: Extension, base: string): string {
  if (kind === "plugin") return name;
  const real = join(realPath(dirname(path)), basename(path));
  if (plugin) return `${plugin.name}/${relative(plugin.path, real)}`;
  return isWithin(real, base) ? relative(base, real) : real;
}

/** Claude Code ignores the hooks of a plugin's subagents, so they are left out. */
function withItsSkills(plugin: Extension): Extension[] {
  return [plugin, ...skillsIn(plugin.path, plugin)];
}

function skillsIn(folder: string, plugin?: Extension): Extension[] {
  const skills = subfoldersOf(join(folder, "skills")).map((path) => join(path, "SKILL.md"));
  return [...skills.filter(lstat), ...markdownIn(join(folder, "commands"))].map((path) => skillAt(path, plugin));
}

function subfoldersOf(folder: string): string[] {
  const entries = lstat(realPath(folder))?.isDirectory() ? listEntries(folder) : [];
  return entries.flatMap(({ name, isFolder, isLink }) => (isFolder || isLink ? join(folder, name) : [])).sort();
}

/** `seen` gets each real folder that was searched. */
function markdownIn(folder: string, seen = new Set<string>()): string[] {
  const real = realPath(folder);
  if (seen.has(real) || !lstat(real)?.isDirectory()) return [];
  seen.add(real);
  const files = listEntries(folder).filter(({ name, isFolder }) => name.endsWith(".md") && !isFolder);
  const deeper = subfoldersOf(folder).flatMap((path) => markdownIn(path, seen));
  return [...files.map(({ name }) => join(folder, name)).sort(), ...deeper];
}
