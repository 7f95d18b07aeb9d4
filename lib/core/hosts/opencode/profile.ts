import { join, resolve } from "node:path";
import { lstat } from "../../../base/system/files.ts";
import { COMMON_EVENTS, inFolder, type Profile, words } from "../protocol/profile.ts";
import { refusingOptions } from "../protocol/switch.ts";
import { opencode } from "./adapter.ts";

const SETTINGS = "opencode.json opencode.jsonc tui.json tui.jsonc";
const CODE_FOLDERS = "plugin plugins tool tools";
const projectFiles = [...words("opencode.json opencode.jsonc"), ...inFolder(".opencode", SETTINGS)];

export const profile: Profile = {
  name: "opencode",
  title: "OpenCode",
  host: opencode,
  folder: (home, environment) => resolve(home, environment.XDG_CONFIG_HOME || ".config", "opencode"),
  userFile: (home, environment) => join(profile.folder(home, environment), "plugins/hookcage.js"),
  projectFiles,
  formats: [],
  recordFolders: [".local/share/opencode"],
  protectedNames: [
    ...words(SETTINGS),
    ...inFolder(".opencode", SETTINGS),
    ...inFolder(".opencode", `${CODE_FOLDERS} package.json command commands agent agents`),
    ".config/opencode",
  ],
  commandKeys: ["shell"],
  changesPlugins: /^\S+ plug(in)? /,
  places() {
    const holds = ["mod", "server", "command"] as const;
    const under = (folder: string) => [
      {
        files: inFolder(folder, CODE_FOLDERS)
          .map((path) => `${path}/*.ts ${path}/*.js`)
          .join(" "),
        holds: ["mod"] as const,
      },
      { files: inFolder(folder, SETTINGS).join(" "), holds },
    ];
    return {
      project: [...under(".opencode"), { files: SETTINGS, holds }],
      user: [...under("."), { files: "config.json", holds }, ...under("~/.opencode")],
    };
  },
  pin: refusingOptions(/^(--pure(=true)?|OPENCODE_PURE=(1|true|yes|on|y))$/i),
  registration: { events: [...COMMON_EVENTS, "SessionStart", "SessionEnd"], connector: true, obstacle },
};

function obstacle(folder: string): { kind: "slow-start"; message: string; fix: string } | undefined {
  if (lstat(join(folder, "node_modules")) || lstat(join(folder, ".npmrc"))) return undefined;
  return {
    kind: "slow-start",
    message:
      "With any plugin, OpenCode starts only after trying to download a package, which takes minutes when offline.",
    fix: `If this machine reaches no npm registry, put offline=true in ${join(folder, ".npmrc")}.`,
  };
}
