import { join, resolve } from "node:path";
import type { HookFormat } from "../protocol/format.ts";
import { inFolder, type Profile, words } from "../protocol/profile.ts";
import { exitingPlainly } from "../protocol/registration-rules.ts";
import { GEMINI_EVENTS, gemini } from "./adapter.ts";
import { importing } from "./importing.ts";
import { GEMINI_SWITCHES } from "./switches.ts";

const names = { name: "gemini", title: "Gemini CLI" };

const settings: HookFormat = {
  ...names,
  paths: /^(.*)\/\.gemini\/[^/]+$/,
  telltale: { versioned: false },
  events: [...Object.keys(GEMINI_EVENTS), "BeforeModel", "AfterModel", "BeforeToolSelection"],
  settings: words("enabled disabled notifications"),
  fields: words("name description env"),
  groupFields: ["sequential"],
  milliseconds: true,
  ownMatchers: {
    toolNamesFix: "Use Gemini's names, such as run_shell_command, replace, write_file and read_file.",
  },
};

export const profile: Profile = {
  ...names,
  host: gemini,
  folder: (home, environment) => resolve(environment.GEMINI_CLI_HOME || home, ".gemini"),
  userFile: (home, environment) => join(profile.folder(home, environment), "settings.json"),
  projectFiles: [".gemini/settings.json"],
  formats: [
    settings,
    {
      ...settings,
      name: "gemini-extension",
      paths: /\/hooks\/hooks\.json$/,
      packaged: { kind: "extension", manifest: "gemini-extension.json" },
      telltale: { word: "{extensionPath}" },
    },
  ],
  recordFolders: [".gemini/tmp"],
  protectedNames: inFolder(
    ".gemini",
    "settings.json .env hooks skills agents commands extensions policies sandbox.Dockerfile sandbox.bashrc",
  ),
  sensitiveFiles: ["GEMINI.md"],
  commandKeys: ["discoveryCommand", "callCommand"],
  places: () => require("./places.ts").GEMINI_PLACES,
  switches: GEMINI_SWITCHES,
  importing,
  registration: {
    // PreCompress is left out, because it fires before every call to the model, even if nothing is compressed.
    events: words("BeforeTool AfterTool BeforeAgent AfterAgent SessionStart SessionEnd Notification"),
    handlerFields: () => ({ name: "hookcage" }),
    // Gemini runs the tool after exit 1 or a signal, and at AfterAgent it takes the shell's 127 as "keep going".
    onFailure: exitingPlainly,
  },
};
