import { join, resolve } from "node:path";
import { listEntries } from "../../../base/system/list-entries.ts";
import { fieldOf, fileOfClaude } from "../claude/plugins.ts";
import type { AgentPackage, StartPlaces } from "../protocol/places.ts";

export const GEMINI_PLACES: StartPlaces = {
  project: [{ files: ".gemini/settings.json", holds: ["server", "command"] }],
  user: [
    { files: "settings.json", holds: ["server", "command"] },
    { files: "/etc/gemini-cli/settings.json", holds: ["hook"], owner: "system" },
  ],
  packages: {
    owner: "extension",
    places: [
      { files: "hooks/hooks.json", holds: ["hook"] },
      { files: "gemini-extension.json", holds: ["server"] },
    ],
    installed,
  },
};

/** Gemini loads only the user's extensions, and none from a project's `.gemini/extensions`. */
function installed(userFolder: string, workspace: string): AgentPackage[] {
  const extensions = join(userFolder, "extensions");
  return listEntries(extensions).flatMap(({ name, isFolder, isLink }) => {
    if (!isFolder && !isLink) return [];
    const { overrides } = fieldOf(join(extensions, "extension-enablement.json"), name);
    // A rule is a folder, with `!` before it to disable, and `*` after it to include subfolders. The last match wins.
    const rule = [overrides].flat().findLast((each) => {
      const folder = String(each).replace(/^!/, "");
      return folder.endsWith("*") ? `${workspace}/`.startsWith(folder.slice(0, -1)) : folder === `${workspace}/`;
    });
    if (String(rule).startsWith("!")) return [];
    const { type, source } = fileOfClaude(join(extensions, name, ".gemini-extension-install.json"));
    return { name, path: resolve(extensions, type === "link" ? String(source) : name) };
  });
}
