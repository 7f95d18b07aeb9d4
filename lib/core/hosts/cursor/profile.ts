import { join } from "node:path";
import { inFolder, type Profile, words } from "../protocol/profile.ts";
import { cursor } from "./adapter.ts";

const names = { name: "cursor", title: "Cursor" };

export const profile: Profile = {
  ...names,
  host: cursor,
  folder: (home) => join(home, ".cursor"),
  userFile: (home) => join(home, ".cursor/hooks.json"),
  projectFiles: [".cursor/hooks.json"],
  formats: [
    {
      ...names,
      paths: /^(.*)\/\.cursor\/[^/]+$/,
      telltale: { versioned: true },
      events:
        words(`preToolUse postToolUse postToolUseFailure beforeShellExecution afterShellExecution beforeMCPExecution
        afterMCPExecution beforeReadFile afterFileEdit beforeTabFileRead afterTabFileEdit beforeSubmitPrompt stop
        subagentStart subagentStop sessionStart sessionEnd afterAgentResponse afterAgentThought preCompact workspaceOpen`),
      flat: true,
    },
  ],
  recordFolders: [".cursor/projects"],
  protectedNames: inFolder(".cursor", "hooks.json mcp.json cli.json environment.json hooks skills agents commands"),
  commandFiles: [".cursor/mcp.json"],
  places: () => ({
    project: [
      { files: ".claude/settings.json", holds: ["hook"] },
      { files: ".cursor/mcp.json", holds: ["server"] },
    ],
  }),
};
