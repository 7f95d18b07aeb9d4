import { COMMON_EVENTS, inFolder, keptIn, type Profile, words } from "../protocol/profile.ts";
import { refusingOptions } from "../protocol/switch.ts";
import { pi } from "./adapter.ts";

const title = "Pi";
const CONNECTOR = "extensions/hookcage.js";
const EXTENSIONS = words("*.ts *.js */index.ts */index.js */package.json");

export const profile: Profile = {
  name: "pi",
  title,
  host: pi,
  ...keptIn(".pi/agent", "PI_CODING_AGENT_DIR", CONNECTOR),
  projectFiles: [".pi/settings.json"],
  formats: [],
  recordFolders: [".pi/agent/sessions"],
  protectedNames: inFolder(".pi", "settings.json mcp.json extensions npm git agent/settings.json agent/extensions"),
  protectedInHome: inFolder(".pi/agent", "mcp.json models.json trust.json npm git"),
  sensitiveFiles: ["auth.json", "SYSTEM.md", "APPEND_SYSTEM.md"],
  commandFiles: [".pi/mcp.json"],
  commandKeys: words("shellPath shellCommandPrefix npmCommand externalEditor"),
  changesPlugins: /^\S+ (install|remove|uninstall|update|config) /,
  places() {
    const under = (folder: string) => [
      { files: EXTENSIONS.map((name) => `${folder}/extensions/${name}`).join(" "), holds: ["mod"] as const },
      { files: `${folder}/settings.json`, holds: ["mod", "command"] as const },
      { files: `${folder}/mcp.json`, holds: ["server"] as const },
    ];
    return { project: under(".pi"), user: under(".") };
  },
  switches: [{ setting: "extensions", offWhen: excludesConnector, file: "../settings.json" }],
  pin: refusingOptions(/^(-ne|--no-extensions|--agent-dir(=.*)?)$/),
  registration: { events: [...COMMON_EVENTS, "PostToolUseFailure", "SessionStart", "SessionEnd"], connector: true },
};

/** `-PATH` excludes one extension, and `!GLOB` those whose name or path it matches. */
function excludesConnector(entries: unknown): boolean {
  const excludes = (entry: string): boolean => new Bun.Glob(entry.replace(/^.(.*\/)?/, "")).match("hookcage.js");
  return [entries].flat().some((entry) => typeof entry === "string" && /^[-!]/.test(entry) && excludes(entry));
}
