import { dirname } from "node:path";
import { tryReadText } from "../../../base/system/files.ts";
import { expandPath } from "../../../base/system/paths.ts";

export type GitSetting = readonly [key: string, value: string];

const DEEPEST_INCLUDE = 4;

/**
 * Reads a git config file with its includes, giving keys as `section.name` in lower case. Sections with a subsection
 * are left out. `includeApplies` decides on the condition of each `includeIf`.
 */
export function readGitConfig(
  path: string,
  home: string,
  includeApplies: (condition: string) => boolean,
  depth = 0,
): GitSetting[] {
  const settings: GitSetting[] = [];
  let section = "";
  for (const line of (tryReadText(path) ?? "").split("\n")) {
    const [header = "", name, subsection] = /^\s*\[([\w.-]+)(?:\s+"(.*)")?\]/.exec(line) ?? [];
    if (name !== undefined) {
      const conditional = name.toLowerCase() === "includeif" && includeApplies(subsection ?? "");
      section = conditional ? "include" : subsection === undefined ? name.toLowerCase() : "";
    }
    const [, field, rawValue] = /^\s*([\w-]+)\s*=(.*)/.exec(line.slice(header.length)) ?? [];
    if (!section || field === undefined || rawValue === undefined) continue;
    const setting: GitSetting = [`${section}.${field.toLowerCase()}`, unquote(rawValue)];
    settings.push(setting);
    if (setting[0] === "include.path" && depth < DEEPEST_INCLUDE && settings.length < 1000) {
      const included = expandPath(setting[1], dirname(path), home);
      settings[settings.length - 1] = ["include.path", included];
      settings.push(...readGitConfig(included, home, includeApplies, depth + 1));
    }
  }
  return settings;
}

function unquote(raw: string): string {
  const beforeComment = /^(?:"(?:\\.|[^"\\])*"|\\.|[^"\\#;])*/.exec(raw)?.[0] ?? "";
  return beforeComment.trim().replace(/\\(.)|"/g, "$1");
}

export function formatGitConfig(settings: readonly GitSetting[]): string {
  return settings
    .map(([key, value]) => {
      const [section, name] = key.split(".");
      return `[${section}]\n\t${name} = "${value.replace(/["\\]/g, "\\$&")}"\n`;
    })
    .join("");
}
