import { printJson } from "../../base/system/streams.ts";
import { pausedUntil, readSwitches } from "../../core/allowed/switches.ts";
import { INSTALLABLE } from "../../core/hosts/profiles.ts";
import { inventoryOf } from "../../core/inventory/inventory.ts";
import { type Command, EXIT } from "../common/command.ts";
import { openWorkspace } from "../common/workspace.ts";
import { isManagedFor } from "../install/managed.ts";
import { isFound } from "../install/status.ts";
import { listedItems } from "../output/inventory.ts";
import { Page } from "../output/page.ts";
import { listSource } from "./listing.ts";
import { printListing } from "./render.ts";

export const command: Command = {
  summary: "Show the hook files, their state and their hooks",
  description:
    "Lists your own hook file and this repository's, by event, and then what your agents start by themselves. Nothing is run.",
  options: { json: { summary: "Print JSON" } },
  run({ options }) {
    const workspace = openWorkspace();
    const { locations, sources } = workspace;
    const listed = sources.map((source) => listSource(source, locations));
    const until = pausedUntil(readSwitches(locations));
    const start = { locations, environment: process.env, cwd: process.cwd() };
    const agents = INSTALLABLE.filter((agent) => isManagedFor(agent) || isFound(agent, locations.home, process.env));
    const inventory = listedItems(agents.flatMap((agent) => inventoryOf(agent, start)));
    if (options.json) printJson({ workspace: locations.workspace, sources: listed, pausedUntil: until, inventory });
    else printListing(listed, inventory, until, workspace, new Page());
    return EXIT.ok;
  },
};
