import { COMMON_EVENTS, inFolder, keptIn, type Profile, words } from "../protocol/profile.ts";
import { exitingPlainly } from "../protocol/registration-rules.ts";
import { fallbackSwitches, RUNS_FIRST, variableSwitches } from "../protocol/switch.ts";
import { qwen } from "./adapter.ts";
import { QWEN_IMPORTING } from "./importing.ts";

const names = { name: "qwen", title: "Qwen Code" };
/** At these events Qwen goes on after 60 seconds, whatever a hook's timeout says. */
const hurried = [...COMMON_EVENTS, ...words("PostToolUseFailure PermissionRequest Notification")];
const events = [
  ...hurried,
  ...words("SessionStart SessionEnd SubagentStart SubagentStop PreCompact PostCompact"),
  ...words("UserPromptExpansion PermissionDenied StopFailure"),
];
/** Claude Code lacks these events, or gives them another meaning. */
const ownEvents = words("PostToolBatch InstructionsLoaded MessageDisplay SessionDelete TodoCreated TodoCompleted");
const dotEnv = { file: ".env", projectFiles: [".qwen/.env", ".env"] };

export const profile: Profile = {
  ...names,
  host: qwen,
  ...keptIn(".qwen", "QWEN_HOME", "settings.json"),
  projectFiles: [".qwen/settings.json"],
  formats: [
    {
      ...names,
      paths: /^(.*)\/\.qwen\/[^/]+$/,
      events: [...events, ...ownEvents],
      settings: words("enabled disabled notifications"),
      fields: words("name description env shell"),
      groupFields: ["sequential"],
      millisecondsFrom: 1000,
      ownMatchers: {},
    },
  ],
  recordFolders: [".qwen/projects"],
  protectedNames: [
    ".lsp.json",
    ...inFolder(".qwen", "settings.json .env hooks skills agents commands extensions workflows"),
    ...inFolder(".qwen", "sandbox.Dockerfile sandbox.bashrc"),
  ],
  sensitiveFiles: ["QWEN.md"],
  commandKeys: words("discoveryCommand callCommand serverCommand uploadCommand"),
  places: () => require("./places.ts").QWEN_PLACES,
  // None can be pinned: a project's variable beats an empty one. Qwen itself refuses LD_PRELOAD, LD_AUDIT and BASH_ENV.
  switches: [
    { setting: "disableAllHooks", offWhen: true },
    { setting: "tools.executionSandbox", offWhen: "set", projectFiles: [] },
    ...[{}, dotEnv].flatMap((place) => [
      ...variableSwitches("QWEN_CODE_SIMPLE QWEN_CODE_SAFE_MODE", place),
      ...variableSwitches("LD_LIBRARY_PATH SHELLOPTS BUN_JSC_*", { ...place, effect: RUNS_FIRST }),
      ...fallbackSwitches("QWEN_HOME:* QWEN_PROJECT_DIR:*", place),
    ]),
  ],
  importing: QWEN_IMPORTING,
  registration: {
    events,
    timeouts: Object.fromEntries(hurried.map((event) => [event, 60])),
    handlerFields: () => ({ name: "hookcage" }),
    onFailure: exitingPlainly,
    plainJson: { byteOrderMark: true, comments: true },
  },
};
