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
import { settingsOf } from "./sources.ts";

/** A hook of the user's or the organisation's. A plugin's path starts at the folder of its file. */
export interface OwnHook {
  readonly hookFile: string;
  readonly handler: Handler;
}

/** What is the same for every hook of one event. It is plain data, so that async hooks can be handed it as JSON. */
export interface EventContext {
  readonly locations: Locations;
  readonly sessionFolder: string;
  readonly settings: Settings;
  /** Set while the user's file cannot be used. It may ask for a stricter sandbox than `settings` does. */
  readonly settingsUnknown?: boolean;
  /** Our own environment, from which a hook gets very little. */
  readonly environment: Environment;
  /** The agent's name in the audit log. */
  readonly host: string | null;
  /** A variable in which this host's hooks expect the workspace's path, besides the usual two. */
  readonly projectVariable?: string;
  /** The hooks whose code no other hook may change. */
  readonly userHooks?: readonly OwnHook[];
  readonly abilities: Abilities;
  /** Whether a guard that is malformed or cannot start is a mere failure, and holds no call. */
  readonly passesBrokenGuards?: boolean;
  /** Why no hook may run in this kind of session, if none may. */
  readonly barred?: string;
  /** Before a tool call, the code of the user's own guards, which the tripwire watches. */
  readonly guardFiles?: readonly string[];
  /** Set for a test case: its event opens no transcript, and hooks get none of the folders that real runs use. */
  readonly isTest?: true;
  /** Set for `import --try`, together with `isTest`: no change outside the scratch folders reaches the disk. */
  readonly trial?: true;
}

type Given = Pick<EventContext, "locations" | "settings" | "environment"> & Partial<EventContext>;

/** The context of an event. With no host and no session folder, it is that of a command which a person typed. */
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

/** The part of a context that the user's own hook files give. */
export function fromUserFiles(
  sources: readonly Source[],
): Pick<EventContext, "settings" | "settingsUnknown" | "userHooks"> {
  const settings = settingsOf(sources);
  const own = sources.filter(({ scope }) => !SCOPES[scope].inRepository);
  const userHooks = own.flatMap(({ path, file }) => file.hooks.map(({ handler }) => ({ hookFile: path, handler })));
  return { settings: settings ?? DEFAULT_SETTINGS, settingsUnknown: !settings, userHooks };
}
