import { visible } from "../../text/visible.ts";
import { listSource } from "../../trust/listing.ts";
import { type Command, EXIT } from "../command.ts";
import { print, printJson } from "../streams.ts";
import { openWorkspace } from "../workspace.ts";

export const command: Command = {
  summary: "Show the hook files, their state and their hooks",
  options: { json: { summary: "Print JSON" } },
  run({ options }) {
    const { locations, sources } = openWorkspace();
    const listed = sources.map((source) => listSource(source, locations));
    if (options.json) printJson({ workspace: locations.workspace, sources: listed });
    else {
      for (const { path, state, error, hooks } of listed) {
        print(`${visible(`${path}: ${error ?? state}`)}\n`);
        for (const { event, matcher, label } of hooks) print(`  ${visible(`${event} ${matcher}: ${label}`)}\n`);
      }
    }
    return EXIT.ok;
  },
};
