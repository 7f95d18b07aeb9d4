import { EVENTS } from "../../event/events.ts";
import type { Installable } from "../protocol/profile.ts";
import { inFolder, keptIn, words } from "../protocol/profile.ts";
import { failingClosed } from "../protocol/registration-rules.ts";
import { claude } from "./adapter.ts";
import { PROJECT_SETTINGS } from "./drop-in.ts";
import { CLAUDE_SWITCHES } from "./switches.ts";

export const CLAUDE_FIELDS = words("shell once asyncRewake rewakeMessage rewakeSummary description");

const title = "Claude Code";
const events = Object.keys(EVENTS);

export const profile: Installable = {
  name: "claude",
  title,
  host: claude,
  ...keptIn(".claude", "CLAUDE_CONFIG_DIR", "settings.json"),
  projectFiles: PROJECT_SETTINGS,
  formats: [
    {
      name: "claude",
      title,
      paths: /^(.*)\/\.claude\/[^/]+$/,
      unreadFile: {
        suffix: "/.claude/hooks.json",
        fix: "Move the hooks into .claude/settings.json or .hookcage/hooks.json.",
      },
      events,
      fields: CLAUDE_FIELDS,
    },
    {
      name: "claude-plugin",
      title,
      paths: /\/hooks\/hooks\.json$/,
      packaged: { kind: "plugin", manifest: ".claude-plugin/plugin.json" },
      telltale: { word: "CLAUDE_PLUGIN_ROOT" },
      events,
      fields: CLAUDE_FIELDS,
      ownVariables: {
        prefix: "CLAUDE_PLUGIN_",
        fix: "Only a Claude Code plugin's own hooks get it. Write the real path.",
      },
    },
  ],
  worktreesFolder: ".claude/worktrees",
  recordFolders: [".claude/projects"],
  protectedNames: [
    ".mcp.json",
    ...inFolder(".claude", "settings.json settings.local.json hooks skills agents commands"),
    ...inFolder(".claude", "workflows routines scheduled_tasks.json launch.json"),
  ],
  protectedInHome: [".claude.json", ".claude/plugins"],
  sensitiveFiles: [".credentials.json", "CLAUDE.md"],
  commandFiles: [".mcp.json"],
  commandKeys: words("apiKeyHelper awsAuthRefresh awsCredentialExport otelHeadersHelper headersHelper"),
  places: () => require("./places.ts").CLAUDE_PLACES,
  switches: CLAUDE_SWITCHES,
  pin: (pins, args) => require("./pins.ts").pinClaude(pins, args),
  importing: { waitsLongest: true },
  registration: {
    events: events.filter((event) => !claude.unservedEvents?.includes(event)),
    timeouts: { SessionEnd: 60 },
    handlerFields: failingClosed,
    handlerTypes: ["command", "http", "prompt", "agent", "mcp_tool"],
    plainJson: { byteOrderMark: true },
    managed: true,
  },
};
