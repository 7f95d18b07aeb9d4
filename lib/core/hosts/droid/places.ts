import { join } from "node:path";
import { listEntries } from "../../../base/system/list-entries.ts";
import { fieldOf, fileOfClaude, recordIn } from "../claude/plugins.ts";
import type { AgentPackage, StartPlaces } from "../protocol/places.ts";

export const DROID_PLACES: StartPlaces = {
  project: [
    { files: ".factory/settings.json .factory/settings.local.json", holds: ["command", "plugin"] },
    { files: ".factory/mcp.json", holds: ["server"] },
  ],
  user: [
    { files: "hooks/hooks.json settings.json", holds: ["hook"] },
    { files: "settings.json settings.local.json", holds: ["command"] },
    { files: "mcp.json", holds: ["server"] },
    { files: "/etc/factory/settings.json", holds: ["hook", "plugin"], owner: "system" },
  ],
  packages: {
    owner: "plugin",
    places: [
      { files: "hooks/hooks.json hooks.json", holds: ["hook"] },
      { files: "mcp.json", holds: ["server"] },
    ],
    installed,
  },
};

/** Droid records each installation in a file of its own, and the settings say which plugins are on. */
function installed(userFolder: string, workspace: string): AgentPackage[] {
  const settings = [userFolder, join(workspace, ".factory")].flatMap((folder) =>
    ["settings.json", "settings.local.json"].map((name) => fieldOf(join(folder, name), "enabledPlugins")),
  );
  const records = join(userFolder, "plugins/installed_plugins");
  return listEntries(records).flatMap((file) => {
    const { pluginId, entry } = fileOfClaude(join(records, file.name));
    const [name, path] = [String(pluginId), recordIn(entry).installPath];
    return typeof path === "string" && settings.some((enabled) => enabled[name]) ? [{ name, path }] : [];
  });
}
