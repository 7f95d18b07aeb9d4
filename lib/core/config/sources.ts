import { join } from "node:path";
import { lstat } from "../../base/system/files.ts";
import { PROJECT_SETTINGS } from "../hosts/claude/drop-in.ts";
import type { Locations } from "../workspace/locations.ts";
import type { Limits } from "./limits.ts";
import { organisationSource } from "./organisation.ts";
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
}

/** Reads every hook file that applies, in the order their results combine: the organisation's, the user's, the rest. */
export function loadSources(locations: Locations, { managed }: SourceOptions = {}, memo?: Memo): Source[] {
  const { userFile, home, workspace } = locations;
  const organisation = organisationSource();
  const limits = limitsOf(organisation);
  const user = (path: string, native?: boolean): Source => {
    const source = loadSource({ scope: "user", path, native }, path, memo);
    if (!limits) return source;
    const { limitFile }: typeof import("./limits.ts") = require("./limits.ts");
    return { ...source, file: limitFile(source.file, limits) };
  };
  const repo = (name: string, native?: boolean): Source => {
    const runsFallbacks = native && !lstat(join(workspace, REPOSITORY_FILE));
    const source = loadSource({ scope: "repo", path: join(workspace, name), native, runsFallbacks }, name, memo);
    return source.file.declared.extends?.length ? packSources().extended(source, locations, memo) : source;
  };
  const own = user(userFile);
  const projectSettings = managed ? PROJECT_SETTINGS.slice(workspace === home ? 1 : 0) : [];
  const sources: Source[] = [
    { ...organisation, optional: true },
    own,
    ...(managed ? [user(join(home, ".claude/settings.json"), true)] : []),
    repo(REPOSITORY_FILE),
    { ...repo(LOCAL_FILE), optional: true },
    ...projectSettings.map((name) => repo(name, true)),
    ...(own.file.declared.extends ? packSources().packsOfUser(own, locations, memo) : []),
    ...(managed ? packSources().packsOfClaude(locations, memo) : []),
  ];
  const preapproved = organisation.file.declared.trust;
  return preapproved ? sources.map((source) => ({ ...source, preapproved })) : sources;
}

/** Loaded on demand, since most files name no pack. */
function packSources(): typeof import("./pack-sources.ts") {
  return require("./pack-sources.ts");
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
