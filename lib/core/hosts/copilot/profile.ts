import { EVENTS } from "../../event/events.ts";
import { COMMON_EVENTS, inFolder, keptIn, type Profile, words } from "../protocol/profile.ts";
import { copilot } from "./adapter.ts";
import { COPILOT_SWITCHES } from "./switches.ts";

const names = { name: "copilot", title: "Copilot CLI" };

export const profile: Profile = {
  ...names,
  host: copilot,
  ...keptIn(".copilot", "COPILOT_HOME", "hooks/hookcage.json"),
  projectFiles: [".github/hooks/", ".claude/settings.json"],
  formats: [
    {
      ...names,
      paths: /^(.*)\/\.(?:github|copilot)\/hooks\/[^/]+$/,
      telltale: { versioned: true },
      events: [
        ...Object.keys(EVENTS),
        ...words(`preToolUse postToolUse postToolUseFailure permissionRequest userPromptSubmitted agentStop sessionStart
          sessionEnd subagentStart subagentStop preCompact errorOccurred notification`),
      ],
      flat: true,
    },
  ],
  recordFolders: [".copilot/session-state"],
  protectedNames: inFolder(".github", "hooks skills agents copilot extensions mcp.json lsp.json"),
  protectedInHome: inFolder(".copilot", "hooks skills agents extensions settings.json mcp-config.json lsp-config.json"),
  commandFiles: [".github/mcp.json", ".github/lsp.json"],
  commandKeys: ["bash"],
  places: () => require("./places.ts").COPILOT_PLACES,
  switches: COPILOT_SWITCHES,
  registration: {
    // PermissionRequest is left out, because Copilot fires it even for calls that need no prompt.
    events: [...COMMON_EVENTS, "PostToolUseFailure", "SessionStart", "SessionEnd", "SubagentStop"],
    ownFile: { version: 1 },
  },
};
