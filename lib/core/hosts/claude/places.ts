import { dirname, join } from "node:path";
import { realPath } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { isWithin } from "../../../base/system/paths.ts";
import type { FateOf, StartPlace, StartPlaces } from "../protocol/places.ts";
import { claude } from "./adapter.ts";
import { bridgeFolderIn, EVENT_BEFORE_BRIDGE, hasBridge } from "./bridge-place.ts";
import { DROP_IN, isManaged, PROJECT_SETTINGS } from "./drop-in.ts";
import { enabledPlugins, fieldOf, fileOfClaude, PLUGIN_MANIFEST } from "./plugins.ts";

const MANAGED_FOLDER = dirname(DROP_IN);
const MANAGED_FILE = join(dirname(MANAGED_FOLDER), "managed-settings.json");

function skillsUnder(folder: string): StartPlace {
  return { files: `${folder}/skills/*/SKILL.md ${folder}/commands/**.md`, holds: ["hook"], owner: "skill" };
}

export const CLAUDE_PLACES: StartPlaces = {
  project: [
    { files: PROJECT_SETTINGS.join(" "), holds: ["command", "plugin"] },
    { files: ".mcp.json", holds: ["server"] },
    skillsUnder(".claude"),
    { files: ".claude/agents/**.md", holds: ["hook"], owner: "subagent" },
  ],
  user: [
    { files: "settings.json", holds: ["command"] },
    { files: "~/.claude.json", holds: ["server"] },
    skillsUnder("."),
    { files: "agents/**.md", holds: ["hook"], owner: "subagent" },
    { files: `${MANAGED_FILE} ${MANAGED_FOLDER}/**.json`, holds: ["hook", "plugin"], owner: "system" },
  ],
  packages: {
    owner: "plugin",
    places: [
      { files: `${PLUGIN_MANIFEST} hooks/hooks.json`, holds: ["hook", "mod", "server"] },
      { files: ".mcp.json .lsp.json", holds: ["server"] },
      skillsUnder("."),
    ],
    loose: { project: ".claude/skills/*", user: "skills/*", manifest: PLUGIN_MANIFEST },
    installed: enabledPlugins,
  },
  takeover(userFolder, workspace, isSwitchedOff): FateOf {
    const isBridged = hasBridge(userFolder) && !isSwitchedOff && managedSettingsFiles(userFolder).length === 0;
    const mode = isManaged() ? "managed" : isBridged ? "bridge" : "plain";
    const bridge = realPath(bridgeFolderIn(userFolder));
    const forced = forcedPlugins(userFolder);
    return ({ kind, path, owner, name, type, package: plugin }) => {
      if (path === DROP_IN || (plugin && isWithin(path, bridge))) return undefined;
      const isHookOrMod = kind === "hook" || kind === "mod" || kind === "unreadable";
      if (mode === "plain" || !isHookOrMod || owner === "system" || forced.has(plugin)) return "outside";
      const isUnserved = claude.unservedEvents?.includes(name);
      const isCommand = kind === "unreadable" || type === "command";
      const isDeeper = owner === "project" && dirname(dirname(path)) !== workspace;
      if (mode === "managed") {
        return isCommand && !isUnserved && !isDeeper && owner !== "skill" && owner !== "subagent" ? "caged" : "stopped";
      }
      if (owner === "user" || name === EVENT_BEFORE_BRIDGE) return "outside";
      return isDeeper || (isUnserved && isCommand) ? "stopped" : isCommand ? "caged" : "reviewed";
    };
  },
};

/** The files that hold managed settings. With any of them, Claude Code lets no plugin of the user's come first. */
export function managedSettingsFiles(userFolder: string): string[] {
  const dropIns = listEntries(MANAGED_FOLDER).map(({ name }) => join(MANAGED_FOLDER, name));
  const paths = [MANAGED_FILE, ...dropIns, join(userFolder, "remote-settings.json")];
  return paths.filter((path) => path.endsWith(".json") && Object.keys(fileOfClaude(path)).length > 0);
}

/** The plugins that managed settings turn on. Claude Code runs their hooks and mods itself, even in managed mode. */
function forcedPlugins(userFolder: string): Set<string | undefined> {
  const entries = managedSettingsFiles(userFolder).flatMap((path) => Object.entries(fieldOf(path, "enabledPlugins")));
  return new Set(entries.flatMap(([name, isOn]) => (isOn ? name : [])));
}
