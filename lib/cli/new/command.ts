import { EVENTS, type EventName, isKnownEvent } from "../../core/event/events.ts";
import { INSTALLABLE } from "../../core/hosts/profiles.ts";
import { UnknownWordError } from "../common/arguments.ts";
import { type Command, EXIT, valueOption } from "../common/command.ts";
import { openWorkspace } from "../common/workspace.ts";
import { hookFolderOf } from "../init/hook-folder.ts";
import { printChanges } from "../init/render.ts";
import { printNotice } from "../output/page.ts";
import { addPlugin } from "./add-plugin.ts";

export const command: Command = {
  summary: "Add a TypeScript hook, its entry and its test cases",
  description: "Writes a small working example to edit. Runs init first, and overwrites none of your files.",
  examples: ["hookcage new releases", "hookcage new test-gate --event PostToolUse,Stop"],
  operands: ["NAME"],
  options: {
    event: { value: "EVENT", summary: "The event to handle, or several with commas between them (default PreToolUse)" },
    user: { summary: "Add the hook to your own hook file, where it runs at once in every workspace" },
  },

  async run(args) {
    const events = [...new Set((valueOption(args, "event") ?? "PreToolUse").split(/, */))].map(eventNamed);
    const { user } = args.options;
    const { locations } = openWorkspace();
    const name = (args.operands[0] ?? "").replace(/\.ts$/, "");
    const changes = await addPlugin(hookFolderOf(user ? "user" : "repo", locations), name, ...events);
    const next: [string, string][] = user
      ? [["hookcage test --user", "run its cases; the hook itself is already in force"]]
      : [
          ["hookcage test", "run its cases"],
          ["hookcage trust", "review the hooks and let them run"],
        ];
    printChanges(changes, next, locations);
    for (const event of events.filter((it) => !isSentByAnAgent(it)))
      printNotice(`No agent that hookcage installs into sends it ${event}, so none of them will call that handler.`);
    return EXIT.ok;
  },
};

function eventNamed(name: string): EventName {
  if (isKnownEvent(name)) return name;
  const known = Object.keys(EVENTS);
  throw new UnknownWordError(`Unknown event "${name}"`, name, known, `Choose from: ${known.join(", ")}`);
}

function isSentByAnAgent(event: EventName): boolean {
  return INSTALLABLE.some(({ host, registration }) => registration.events.some((it) => host.eventName(it) === event));
}
