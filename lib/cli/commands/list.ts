import { listSource } from "../../trust/listing.ts";
import { type Command, EXIT } from "../command.ts";
import { renderListing } from "../render/listing.ts";
import { Page } from "../render/page.ts";
import { print, printJson } from "../streams.ts";
import { openWorkspace } from "../workspace.ts";

export const command: Command = {
  summary: "Show the hook files, their state and their hooks",
  description: "Lists your own hook file and this repository's, by event. Nothing is run.",
  options: { json: { summary: "Print JSON" } },
  run({ options }) {
    const workspace = openWorkspace();
    const { locations, sources } = workspace;
    const listed = sources.map((source) => listSource(source, locations));
    if (options.json) printJson({ workspace: locations.workspace, sources: listed });
    else print(renderListing(listed, workspace, new Page()));
    return EXIT.ok;
  },
};
