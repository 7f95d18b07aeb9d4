import { join, resolve } from "node:path";
import { isRecord } from "../../../base/json.ts";
import { PROJECT_SETTINGS } from "../claude/drop-in.ts";
import { recordIn } from "../claude/plugins.ts";
import type { AgentPackage, StartPlaces } from "../protocol/places.ts";
import { inFolder } from "../protocol/profile.ts";
import { settingIn } from "../protocol/switch.ts";

const SETTINGS = inFolder(".github/copilot", "settings.json settings.local.json");
/** The folders in which a plugin or a marketplace may keep its manifest. */
const MANIFEST_FOLDERS = [".", ".plugin", ".github/plugin", ".claude-plugin"];

export const COPILOT_PLACES: StartPlaces = {
  project: [
    { files: [...SETTINGS, ...PROJECT_SETTINGS].join(" "), holds: ["hook", "plugin"] },
    { files: ".mcp.json .github/mcp.json .github/lsp.json", holds: ["server"] },
    { files: ".github/extensions/*/extension.mjs", holds: ["mod"], owner: "extension" },
  ],
  user: [
    { files: "hooks/**.json settings.json", holds: ["hook", "command"] },
    { files: "mcp-config.json lsp-config.json", holds: ["server"] },
    { files: "extensions/*/extension.mjs", holds: ["mod"], owner: "extension" },
  ],
  packages: {
    owner: "plugin",
    places: [
      { files: MANIFEST_FOLDERS.map((folder) => `${folder}/plugin.json`).join(" "), holds: ["hook", "server"] },
      { files: "hooks.json hooks/hooks.json", holds: ["hook"] },
      { files: ".mcp.json", holds: ["server"] },
    ],
    installed,
  },
};

/** Copilot lists the plugins that it has copied, and loads those of a marketplace that is a local folder from there. */
function installed(userFolder: string, workspace: string): AgentPackage[] {
  const inProject = [...PROJECT_SETTINGS, ...SETTINGS].map((name) => join(workspace, name));
  const merged = (setting: string): Record<string, unknown> =>
    Object.assign(
      {},
      ...[join(userFolder, "settings.json"), ...inProject].map((it) => recordIn(settingIn(it, setting))),
    );
  const [enabled, marketplaces] = [merged("enabledPlugins"), merged("extraKnownMarketplaces")];
  const copied = recordsAt(join(userFolder, "config.json"), "installedPlugins").flatMap((plugin) => {
    const name = [plugin.name, plugin.marketplace].filter(Boolean).join("@");
    return (enabled[name] ?? plugin.enabled) ? { name, path: resolve(userFolder, String(plugin.cache_path)) } : [];
  });
  const local = Object.entries(marketplaces).flatMap(([marketplace, entry]) => {
    const { path } = recordIn(recordIn(entry).source);
    if (typeof path !== "string") return [];
    return MANIFEST_FOLDERS.flatMap((it) => recordsAt(resolve(workspace, path, it, "marketplace.json"), "plugins"))
      .filter(
        ({ name, source }) =>
          typeof name === "string" && enabled[`${name}@${marketplace}`] && typeof source === "string",
      )
      .map(({ name, source }) => ({ name: `${name}@${marketplace}`, path: resolve(workspace, path, String(source)) }));
  });
  return [...copied, ...local];
}

function recordsAt(path: string, setting: string): Record<string, unknown>[] {
  return [settingIn(path, setting)].flat().filter(isRecord);
}
