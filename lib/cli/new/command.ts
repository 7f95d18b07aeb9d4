import { EVENTS, type EventName } from "../../core/event/events.ts";
import { type Command, EXIT, valueOption } from "../common/command.ts";
import { openWorkspace } from "../common/workspace.ts";
import { hookFolderOf } from "../init/hook-folder.ts";
import { printChanges } from "../init/render.ts";
import { addPlugin } from "./add-plugin.ts";

export const command: Command = {
  summary: "Add a TypeScript hook, its entry and its test cases",
  description: "Writes a small working example to edit. Runs init first, and overwrites nothing.",
  operands: ["NAME"],
  options: {
    event: { value: "EVENT", choices: Object.keys(EVENTS), summary: "The event to handle (default PreToolUse)" },
    user: { summary: "Add the hook to your own hook file, where it runs at once in every workspace" },
  },

  async run(args) {
    const event = (valueOption(args, "event") ?? "PreToolUse") as EventName;
    const { user } = args.options;
    const { locations } = openWorkspace();
    const name = (args.operands[0] ?? "").replace(/\.ts$/, "");
    const changes = await addPlugin(hookFolderOf(user ? "user" : "repo", locations), name, event);
    const next: [string, string][] = user
      ? [["hookcage test --user", "run its cases; the hook itself is already in force"]]
      : [
          ["hookcage test", "run its cases"],
          ["hookcage trust", "review the hooks and let them run"],
        ];
    printChanges(changes, next, locations);
    return EXIT.ok;
  },
};
