import { join } from "node:path";
import { listEntries } from "../../../base/system/list-entries.ts";
import { recordIn } from "../claude/plugins.ts";
import type { AgentPackage, StartPlaces } from "../protocol/places.ts";
import { settingIn } from "../protocol/switch.ts";

export const CODEX_PLACES: StartPlaces = {
  project: [{ files: ".codex/config.toml", holds: ["hook", "server", "command", "plugin"] }],
  user: [{ files: "config.toml", holds: ["hook", "server", "command"] }],
  packages: {
    owner: "plugin",
    places: [
      { files: ".codex-plugin/plugin.json .claude-plugin/plugin.json hooks/hooks.json", holds: ["hook", "server"] },
      { files: ".mcp.json", holds: ["server"] },
    ],
    installed,
  },
};

/** Codex loads a plugin from plugins/cache/MARKETPLACE/NAME/VERSION. */
function installed(userFolder: string, workspace: string): AgentPackage[] {
  const settings = [userFolder, join(workspace, ".codex")].map((it) => settingIn(join(it, "config.toml"), "plugins"));
  return Object.entries(Object.assign({}, ...settings.map(recordIn))).flatMap(([name, plugin]) => {
    const [, shortName, marketplace] = /^([\w.-]+)@([\w.-]+)$/.exec(name) ?? [];
    if (!shortName || !marketplace || recordIn(plugin).enabled === false) return [];
    const versions = join(userFolder, "plugins/cache", marketplace, shortName);
    return listEntries(versions).map((version) => ({ name, path: join(versions, version.name) }));
  });
}
