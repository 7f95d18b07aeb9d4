import { listEntries } from "../../base/system/list-entries.ts";
import { SCOPES } from "../config/scopes.ts";
import type { Memo, Source } from "../config/source.ts";
import type { SourceOptions } from "../config/sources.ts";
import { loadSources } from "../config/sources.ts";
import type { Locations } from "../workspace/locations.ts";
import { approvalLocations, hasNoApprovals, tag, trustFolderOf } from "./folder.ts";

/** The hook files that apply. An absent optional file is left out, unless its approved version still runs. */
export function sourcesInForce(locations: Locations, options: SourceOptions = {}, memo?: Memo): Source[] {
  return loadSources(locations, options, memo).filter((source) => {
    if (!source.optional || source.text !== null || source.error) return true;
    return SCOPES[source.scope].needsApproval && hasApprovalOf(source, locations);
  });
}

/** Whether the store has an approval of any version of a hook file. */
function hasApprovalOf(source: Source, locations: Locations): boolean {
  const place = approvalLocations(source, locations);
  const prefix = hasNoApprovals(place) ? undefined : tag(source.name);
  return prefix !== undefined && listEntries(trustFolderOf(place)).some(({ name }) => name.startsWith(prefix));
}
