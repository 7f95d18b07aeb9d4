// The values that the user has given for a Claude Code plugin's `userConfig`. They are read for each run and never
// stored, because some are secrets.

import { join } from "node:path";
import { fieldOf, pluginInstalledIn, recordIn } from "./plugins.ts";

export const OPTION_PREFIX = "CLAUDE_PLUGIN_OPTION_";

/** The variable in which Claude Code gives a plugin's hooks one of its options. */
export function optionVariable(key: string): string {
  return OPTION_PREFIX + key.replace(/\W/g, "_").toUpperCase();
}

/** The options of the plugin that Claude Code has installed in `folder`, as variables. Any other folder has none. */
export function optionVariablesOf(folder: string, home: string): Record<string, string> {
  const name = pluginInstalledIn(folder, home);
  if (name === undefined) return {};
  const entry = (file: string, field: string): Record<string, unknown> =>
    recordIn(fieldOf(join(home, ".claude", file), field)[name]);
  const given = {
    ...recordIn(entry("settings.json", "pluginConfigs").options),
    ...entry(".credentials.json", "pluginSecrets"),
  };
  const options = Object.entries(given).filter(([, value]) => value !== undefined && value !== null);
  return Object.fromEntries(options.map(([key, value]) => [optionVariable(key), String(value).replaceAll("\0", "")]));
}
