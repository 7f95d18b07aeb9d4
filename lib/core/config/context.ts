import type { Environment } from "../../base/system/environment.ts";
import type { Abilities } from "../event/verdict.ts";
import { plain } from "../hosts/plain/adapter.ts";
import type { Host } from "../hosts/protocol/host.ts";
import { statePath } from "../state/layout.ts";
import type { Locations } from "../workspace/locations.ts";
import type { Handler } from "./handler.ts";
import { SCOPES } from "./scopes.ts";
import type { Settings } from "./settings.ts";
import { DEFAULT_SETTINGS } from "./settings.ts";
import type { Source } from "./source.ts";
import { type SourceOptions, settingsOf } from "./sources.ts";

/** A hook of the user's or the organisation's. A plugin's path starts at the folder of its file. */
export interface OwnHook {
  readonly hookFile: string;
  readonly handler: Handler;
}

/** The data shared by all hooks of one event. It is plain data, so that async hooks can receive it as JSON. */
export interface EventContext extends SourceOptions {
  readonly locations: Locations;
  readonly sessionFolder: string;
  readonly settings: Settings;
  /** Set while the user file is unusable, and so might ask for a stricter sandbox than `settings` does. */
  readonly settingsUnknown?: boolean;
  /** Our own environment, from which a hook gets very little. */
  readonly environment: Environment;
  /** The agent's name in the audit log. */
  readonly host: string | null;
  /** The agent's process. It is set only for a process of ours that the agent did not start itself. */
  readonly agent?: number;
  /** An extra variable in which this host's hooks expect the workspace's path. */
  readonly projectVariable?: string;
  /** The hooks whose code no other hook may change. */
  readonly userHooks?: readonly OwnHook[];
  readonly abilities: Abilities;
  /** Whether a guard that is malformed or cannot start only counts as a failure, instead of holding the call. */
  readonly passesBrokenGuards?: boolean;
  /** Set, to the reason, when no hook may run in this kind of session. */
  readonly barred?: string;
  /** The code files of the user's own guards, which the tripwire watches. Set only before a tool call. */
  readonly guardFiles?: readonly string[];
  /** Set for a test case: its event opens no transcript, and hooks get none of the folders that real runs use. */
  readonly isTest?: true;
  /** Set for `import --try`, together with `isTest`: no change outside the scratch folders reaches the disk. */
  readonly trial?: true;
}

type Given = Pick<EventContext, "locations" | "settings" | "environment"> & Partial<EventContext>;

/** Builds an event's context. The default host and session folder suit a command that a person typed. */
export function makeEventContext(event: string, given: Given, host: Host = plain): EventContext {
  return {
    sessionFolder: statePath(given.locations.stateFolder, "sessions", "none"),
    host: host.name,
    projectVariable: host.projectVariable,
    passesBrokenGuards: host.passesBrokenGuards,
    abilities: host.abilities(event),
    ...given,
  };
}

/** The fields of a context that come from hook files outside the repository. */
export function fromUserFiles(
  sources: readonly Source[],
): Pick<EventContext, "settings" | "settingsUnknown" | "userHooks"> {
  const settings = settingsOf(sources);
  const own = sources.filter(({ scope }) => !SCOPES[scope].inRepository);
  const userHooks = own.flatMap(({ path, file }) => file.hooks.map(({ handler }) => ({ hookFile: path, handler })));
  return { settings: settings ?? DEFAULT_SETTINGS, settingsUnknown: !settings, userHooks };
}
