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
    installed: (userFolder, workspace) => enabledExtensions(userFolder, workspace, ".gemini-extension-install.json"),
  },
};

/** Only the user's extensions are loaded, and none of a project's. `receipt` is the file that says where one came from. */
export function enabledExtensions(userFolder: string, workspace: string, receipt: string): AgentPackage[] {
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
    const { type, source } = fileOfClaude(join(extensions, name, receipt));
    return { name, path: resolve(extensions, type === "link" ? String(source) : name) };
  });
}
