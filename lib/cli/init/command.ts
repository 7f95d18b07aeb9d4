import { type Command, EXIT } from "../common/command.ts";
import { openWorkspace } from "../common/workspace.ts";
import { hookFolderOf, initialise } from "./hook-folder.ts";
import { printChanges } from "./render.ts";

export const command: Command = {
  summary: "Create .hookcage/ with a hook file, schemas and types",
  description:
    "The schemas and types let editors complete hook files, cases and plugins without installing a package. " +
    "It renews those, and overwrites nothing else, so it is safe to run again.",
  options: { user: { summary: "Set up the folder of your own hook file instead" } },

  async run({ options: { user } }) {
    const { locations } = openWorkspace();
    const changes = await initialise(hookFolderOf(user ? "user" : "repo", locations));
    const next = [[`hookcage new NAME${user ? " --user" : ""}`, "add a TypeScript hook and its test cases"]] as const;
    printChanges(changes, next, locations);
    return EXIT.ok;
  },
};
