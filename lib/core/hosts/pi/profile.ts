import { basename, dirname, join } from "node:path";
import { lstat, tryReadText } from "../../../base/system/files.ts";
import { COMMON_EVENTS, inFolder, keptIn, type Profile, words } from "../protocol/profile.ts";
import { refusingOptions, settingIn } from "../protocol/switch.ts";
import { pi } from "./adapter.ts";

const title = "Pi";
const CONNECTOR = "extensions/hookcage.js";
const EXTENSIONS = words("*.ts *.js package.json */index.ts */index.js */package.json");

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
  changesPlugins: /^\S+ (install|remove|uninstall|update) /,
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
  registration: {
    events: [...COMMON_EVENTS, "PostToolUseFailure", "SessionStart", "SessionEnd"],
    connector: true,
    obstacle,
  },
};

/** `-PATH` excludes one extension, and `!GLOB` those whose name or path it matches. */
function excludesConnector(entries: unknown): boolean {
  return [entries]
    .flat()
    .some((entry) => /^[-!]/.test(String(entry)) && matchesConnector(basename(String(entry).slice(1))));
}

function matchesConnector(pattern: string): boolean {
  return new Bun.Glob(pattern).match(basename(CONNECTOR));
}

/** An index or a manifest makes Pi take the whole folder for one extension. Pi also skips what an ignore file names. */
function obstacle(folder: string): { kind: "switched-off"; message: string; fix: string } | undefined {
  const inside = (names: string): string[] => inFolder(join(folder, dirname(CONNECTOR)), names);
  const ignores = (path: string): boolean => {
    const lines = (tryReadText(path) ?? "").split(/\s*\n/);
    return lines.findLast((line) => matchesConnector(line.replace(/^!?\/?/, "")))?.startsWith("!") === false;
  };
  const whole =
    inside("index.ts index.js").find(lstat) ?? inside("package.json").find((path) => settingIn(path, "pi.extensions"));
  const path = whole ?? inside(".gitignore .ignore .fdignore").find(ignores);
  const fix = whole ? "Move that extension into a folder of its own." : "Add the line !hookcage.js to it.";
  return path ? { kind: "switched-off", message: `${path} keeps Pi from loading hookcage.`, fix } : undefined;
}
