import { COMMON_EVENTS, inFolder, keptIn, type Profile, words } from "../protocol/profile.ts";
import { failingClosed } from "../protocol/registration-rules.ts";
import { codex } from "./adapter.ts";
import { unapproved } from "./approval.ts";
import { CODEX_SWITCHES } from "./switches.ts";

const names = { name: "codex", title: "Codex" };
const events = [
  ...COMMON_EVENTS,
  ...words("PermissionRequest SessionStart SessionEnd SubagentStart SubagentStop PreCompact PostCompact Interrupt"),
];

export const profile: Profile = {
  ...names,
  host: codex,
  ...keptIn(".codex", "CODEX_HOME", "hooks.json"),
  projectFiles: [".codex/hooks.json"],
  formats: [
    {
      ...names,
      paths: /^(.*)\/\.codex\/[^/]+$/,
      events,
      fields: words("commandWindows additionalContextLimit description"),
      // Codex's matchers are Rust regular expressions, which have flags such as (?i).
      ownMatchers: { extraSyntax: /\(\?[a-zA-Z]+\)/g },
      missingVariables: { CLAUDE_PROJECT_DIR: 'Write "$(git rev-parse --show-toplevel)".' },
    },
  ],
  recordFolders: [".codex/sessions"],
  // Codex's "rules" are not prose: they say which commands run without a prompt.
  protectedNames: [
    ...inFolder(".codex", "config.toml hooks.json hooks skills agents prompts rules"),
    ...inFolder(".agents", "skills plugins"),
  ],
  sensitiveFiles: ["auth.json", "AGENTS.md"],
  commandKeys: ["notify"],
  places: () => require("./places.ts").CODEX_PLACES,
  switches: CODEX_SWITCHES,
  // This setting also beats its former name.
  pin: (pins, args) => ({
    args: ["-c", `features.hooks=${pins.get("features.hooks")}`, ...args],
    pinned: [...pins.keys()],
  }),
  importing: {
    waitsLongest: true,
    ignoredFields: ["if", "args"],
    namesFor: (word) => (word === "apply_patch" ? ["Edit", "Write"] : undefined),
  },
  registration: {
    events,
    timeouts: { SessionEnd: 3, Interrupt: 3 },
    handlerFields: failingClosed,
    handlerTypes: ["command", "prompt", "agent", "mcp_tool"],
    plainJson: { byteOrderMark: false },
    unapproved,
  },
};
