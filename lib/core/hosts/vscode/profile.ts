import { profile as copilotProfile } from "../copilot/profile.ts";
import type { Profile } from "../protocol/profile.ts";
import { vscode } from "./adapter.ts";

/** VS Code has no hook files of its own, and reads Copilot CLI's. */
export const profile: Profile = {
  name: "vscode",
  title: "VS Code",
  host: vscode,
  folder: copilotProfile.folder,
  userFile: copilotProfile.userFile,
  projectFiles: [],
  formats: [],
  protectedNames: [],
  places: () => ({
    project: [
      { files: ".github/hooks/**.json .claude/settings.json", holds: ["hook"] },
      { files: ".vscode/mcp.json", holds: ["server"] },
      { files: ".vscode/tasks.json", holds: ["task"] },
    ],
  }),
};
