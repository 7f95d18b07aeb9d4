import { join } from "node:path";
import type { Takeover } from "../hosts/claude/takeover.ts";
import type { Locations } from "../workspace/locations.ts";
import type { Limits } from "./limits.ts";
import { organisationSource, withPreapprovals } from "./organisation.ts";
import { SCOPES } from "./scopes.ts";
import type { Settings } from "./settings.ts";
import { DEFAULT_SETTINGS } from "./settings.ts";
import type { Memo, Source } from "./source.ts";
import { loadSource } from "./source.ts";

export const REPOSITORY_FILE = ".hookcage/hooks.json";
export const LOCAL_FILE = ".hookcage/hooks.local.json";

/** Used while the organisation's file is unusable, since its real limits are then unknown. */
const STRICTEST_LIMITS: Limits = { sandboxOff: false, canApprove: false, network: false };

export interface SourceOptions {
  /** Whether managed mode is on, in which hookcage runs the hooks of Claude Code's settings and Claude Code plugins. */
  readonly managed?: boolean;
  /** What the bridge has taken over from Claude Code. */
  readonly takeover?: Takeover;
}

/** Reads every hook file that applies, in the order their results combine: the organisation's, the user's, the rest. */
export function loadSources(locations: Locations, options: SourceOptions = {}, memo?: Memo): Source[] {
  const { userFile } = locations;
  const organisation = organisationSource();
  const limits = limitsOf(organisation);
  const limited = (source: Source): Source => {
    if (!limits) return source;
    const { limitFile }: typeof import("./limits.ts") = require("./limits.ts");
    return { ...source, file: limitFile(source.file, limits) };
  };
  const own = limited(loadSource({ scope: "user", path: userFile }, userFile, memo));
  const claude =
    options.managed || options.takeover ? claudeSources().sourcesOfClaude(locations, options, memo) : undefined;
  const sources: Source[] = [
    { ...organisation, optional: true },
    own,
    ...(claude?.own.map(limited) ?? []),
    repositorySource(REPOSITORY_FILE, locations, memo),
    { ...repositorySource(LOCAL_FILE, locations, memo), optional: true },
    ...(claude?.project ?? []),
    ...(own.file.declared.extends ? packSources().packsOfUser(own, locations, memo) : []),
    ...(claude?.extensions ?? []),
  ];
  return sources.map(withPreapprovals);
}

function repositorySource(name: string, locations: Locations, memo?: Memo): Source {
  const source = loadSource({ scope: "repo", path: join(locations.workspace, name) }, name, memo);
  return source.file.declared.extends?.length ? packSources().extended(source, locations, memo) : source;
}

/** Loaded on demand, since most files name no pack. */
function packSources(): typeof import("./pack-sources.ts") {
  return require("./pack-sources.ts");
}

function claudeSources(): typeof import("./claude-sources.ts") {
  return require("./claude-sources.ts");
}

function limitsOf(organisation: Source | undefined): Limits | undefined {
  return organisation?.error ? STRICTEST_LIMITS : organisation?.file.declared.limits;
}

/**
 * The user's settings, with the organisation's limits applied. `undefined` while the user file is unusable: it might
 * ask for a stricter sandbox than the default, so the defaults must not stand in for it.
 */
export function settingsOf(sources: readonly Source[]): Settings | undefined {
  const source = sources.find(({ scope }) => SCOPES[scope].mayHaveSettings);
  if (source?.error) return undefined;
  const { network, canApprove } = limitsOf(sources.find(({ scope }) => SCOPES[scope].overrulesUser)) ?? {};
  return {
    ...(source?.file.settings ?? DEFAULT_SETTINGS),
    networkLimit: network,
    forbidsApproving: canApprove === false,
  };
}
