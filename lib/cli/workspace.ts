import { loadSources, type Source } from "../config/sources.ts";
import { type Locations, locate } from "../session/locations.ts";
import { visible } from "../text/visible.ts";
import { printError } from "./streams.ts";

export interface OpenWorkspace {
  readonly locations: Locations;
  readonly sources: readonly Source[];
}

/** The workspace that a person's command works on: the one around the current folder. */
export function openWorkspace(): OpenWorkspace {
  const locations = locate(process.cwd(), process.env);
  for (const notice of locations.notices) printError(`hookcage: ${visible(notice)}\n`);
  return { locations, sources: loadSources(locations) };
}
