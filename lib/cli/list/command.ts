import { printJson } from "../../base/system/streams.ts";
import { pausedUntil, readSwitches } from "../../core/allowed/switches.ts";
import { type Command, EXIT } from "../common/command.ts";
import { openWorkspace } from "../common/workspace.ts";
import { Page } from "../output/page.ts";
import { listSource } from "./listing.ts";
import { printListing } from "./render.ts";

export const command: Command = {
  summary: "Show the hook files, their state and their hooks",
  description: "Lists your own hook file and this repository's, by event. Nothing is run.",
  options: { json: { summary: "Print JSON" } },
  run({ options }) {
    const workspace = openWorkspace();
    const { locations, sources } = workspace;
    const listed = sources.map((source) => listSource(source, locations));
    const until = pausedUntil(readSwitches(locations));
    if (options.json) printJson({ workspace: locations.workspace, sources: listed, pausedUntil: until });
    else printListing(listed, until, workspace, new Page());
    return EXIT.ok;
  },
};
