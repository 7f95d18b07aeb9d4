import { enabledExtensions } from "../gemini/places.ts";
import type { StartPlaces } from "../protocol/places.ts";

export const QWEN_PLACES: StartPlaces = {
  project: [
    { files: ".qwen/settings.json", holds: ["server", "command"] },
    { files: ".mcp.json .lsp.json", holds: ["server"] },
    { files: ".qwen/skills/*/SKILL.md .agents/skills/*/SKILL.md", holds: ["hook"], owner: "skill" },
    { files: ".qwen/agents/*.md", holds: ["hook"], owner: "subagent" },
  ],
  user: [
    { files: "settings.json", holds: ["server", "command"] },
    { files: "skills/*/SKILL.md ~/.agents/skills/*/SKILL.md", holds: ["hook"], owner: "skill" },
    { files: "agents/*.md", holds: ["hook"], owner: "subagent" },
    { files: "/etc/qwen-code/settings.json /etc/qwen-code/system-defaults.json", holds: ["hook"], owner: "system" },
  ],
  packages: {
    owner: "extension",
    places: [{ files: "qwen-extension.json hooks/hooks.json", holds: ["hook", "server"] }],
    installed: (userFolder, workspace) => enabledExtensions(userFolder, workspace, ".qwen-extension-install.json"),
  },
};
