import { join, resolve } from "node:path";
import { COMMON_EVENTS, inFolder, type Profile, words } from "../protocol/profile.ts";
import { droid } from "./adapter.ts";
import { DROID_IMPORTING } from "./importing.ts";

const names = { name: "droid", title: "Factory Droid" };
const events = [...COMMON_EVENTS, ...words("SessionStart SessionEnd SubagentStop PreCompact Notification")];
const rankedFiles = "hooks.json hooks/hooks.json settings.json";
const hookFiles = inFolder(".factory", "hooks.json hooks/hooks.json");
const settingsFiles = inFolder(".factory", "settings.json settings.local.json");

export const profile: Profile = {
  ...names,
  host: droid,
  folder: (home, environment) => resolve(environment.FACTORY_HOME_OVERRIDE || home, ".factory"),
  userFile: (home, environment) => join(profile.folder(home, environment), "hooks.json"),
  projectFiles: inFolder(".factory", rankedFiles),
  rankedFiles: words(rankedFiles),
  formats: [
    {
      ...names,
      paths: /^(.*)\/\.factory\/(?:hooks\/)?[^/]+$/,
      events,
      settings: words("hooksDisabled showHookOutput"),
      fields: ["preserveRiskLevel"],
      groupFields: ["commandRegex"],
      ownMatchers: { toolNamesFix: "Use Droid's names, such as Execute and Create.", sharedNames: ["Edit", "Read"] },
    },
  ],
  recordFolders: [".factory/sessions"],
  protectedNames: [
    ...hookFiles,
    ...settingsFiles,
    ...inFolder(".factory", "mcp.json hooks skills commands droids"),
    ".agent/skills",
  ],
  protectedInHome: inFolder(".factory", "plugins bin config.json"),
  commandKeys: words("apiKeyHelper awsAuthRefresh awsCredentialExport"),
  places: () => require("./places.ts").DROID_PLACES,
  // None is pinned: only a further settings file beats a project's.
  switches: [
    { setting: "hooksDisabled", offWhen: true, projectFiles: hookFiles },
    { setting: "hooks.hooksDisabled", offWhen: true, file: "settings.json", projectFiles: settingsFiles.slice(0, 1) },
    {
      setting: "sandbox",
      offWhen: "set",
      effect: "can put hookcage in a sandbox that keeps it from its own files",
      file: "settings.json",
      projectFiles: settingsFiles,
    },
  ],
  importing: DROID_IMPORTING,
  registration: {
    events,
    // Droid runs the tool after any other exit code, and after a signal.
    onFailure: (guard) => (guard ? "exit 2" : undefined),
    handlerTypes: ["command"],
    takesEvent: (groups) => require("./schema.ts").isEventForDroid(groups),
    plainJson: { byteOrderMark: false, comments: true },
  },
};
