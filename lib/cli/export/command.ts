import { HookcageError, UsageError } from "../../base/errors.ts";
import { writeSettingsFile } from "../../base/jsonc/settings-file.ts";
import type { Source } from "../../core/config/source.ts";
import { REPOSITORY_FILE } from "../../core/config/sources.ts";
import { requireNoneHidden } from "../../core/hosts/hidden-hooks.ts";
import { IMPORTABLE } from "../../core/hosts/profiles.ts";
import type { Command } from "../common/command.ts";
import { openWorkspace } from "../common/workspace.ts";
import { forEachAgent, printChange, printNote } from "../install/host-choice.ts";
import { Page } from "../output/page.ts";
import { fallbackFor, fallbackPath, requireExportable, withFallback } from "./fallback.ts";
import { hasFallback, notesOn, readProjectSettings } from "./project-settings.ts";

export const command: Command = {
  summary: "Keep this repository's hooks running for people without hookcage",
  description:
    "Writes the command hooks of .hookcage/hooks.json into the project's settings for HOST, as a fallback that stands " +
    "aside wherever that agent calls hookcage. Without HOST, rewrites each fallback that is there, or else starts Claude Code's.",
  operands: ["[HOST]"],
  options: { "dry-run": { summary: "Show the changes, and make none" } },

  run({ operands: [name], options }) {
    const { locations, sources } = openWorkspace();
    const source = sources.find((each) => each.name === REPOSITORY_FILE) as Source;
    if (source.text === null && !source.error)
      throw new HookcageError(`There is no ${source.path}. To create one, run: hookcage init`);
    requireExportable(source);
    const chosen = IMPORTABLE.filter((agent) =>
      name === undefined ? hasFallback(agent, locations) : agent.name === name,
    );
    if (name !== undefined && chosen.length === 0)
      throw new UsageError(
        `hookcage writes no fallback for "${name}". Choose one of: ${IMPORTABLE.map((agent) => agent.name).join(", ")}`,
      );

    const page = new Page();
    return forEachAgent(chosen.length > 0 ? chosen : IMPORTABLE.slice(0, 1), (agent) => {
      const file = readProjectSettings(fallbackPath(agent, locations), locations);
      const fallback = fallbackFor(source.file, agent, locations);
      const text = withFallback(file.path, file.text, fallback);
      requireNoneHidden(agent, file.path, text);
      if (!options["dry-run"]) writeSettingsFile(file, text);
      const verb = text === file.text ? "up to date in" : options["dry-run"] ? "would write" : "wrote";
      printChange(page, agent, verb, file.path);
      page.diff(file.text, text);
      for (const note of notesOn(fallback, agent, text !== file.text)) printNote(page, note);
    });
  },
};
