import type { Environment } from "../../base/system/environment.ts";
import type { EventContext } from "../config/context.ts";
import { fromUserFiles, makeEventContext } from "../config/context.ts";
import type { Source } from "../config/source.ts";
import type { SourceOptions } from "../config/sources.ts";
import { guardsToolCall } from "../event/events.ts";
import type { SessionOptions } from "../event/session-kind.ts";
import { whyNoHooks } from "../event/session-kind.ts";
import type { Takeover } from "../hosts/claude/takeover.ts";
import type { Call, Host } from "../hosts/protocol/host.ts";
import { guardFiles } from "../tripwire/guard-files.ts";
import { sourcesInForce } from "../trust/sources-in-force.ts";
import { Session } from "../workspace/session.ts";

export interface OpenOptions extends SourceOptions, SessionOptions {
  readonly host: Host;
  readonly environment: Environment;
  /** Our own working folder. */
  readonly cwd: string;
  /** Where the agent was started, when the caller knows better than the host. */
  readonly projectFolder?: string;
  /** The records that the bridge names, with commas between them. */
  readonly bridge?: string;
  /** Set if the bridge has stopped all of Claude Code's hooks at this event. */
  readonly inPlace?: boolean;
  /** Reads the session's saved state, but writes none. */
  readonly readOnly?: boolean;
}

/** Finds the session that a call belongs to, and reads its hook files. */
export function openEvent(
  { event }: Call,
  options: OpenOptions,
): { session: Session; sources: Source[]; context: EventContext } {
  const { host, environment, cwd, readOnly } = options;
  const session = new Session({
    id: event.session_id ?? undefined,
    projectFolder: options.projectFolder ?? host.projectFolder(environment, cwd),
    cwd: event.cwd || cwd,
    environment,
    readOnly,
  });
  const { locations, files } = session;
  const { managed, takeover = bridged(options, locations.stateFolder) } = options;
  const sources = sourcesInForce(locations, { managed, takeover }, (key, parse) => files.memo(key, parse));
  const given = {
    locations,
    sessionFolder: files.folder,
    environment,
    managed,
    takeover,
    barred: whyNoHooks(options),
    guardFiles: guardsToolCall(event.hook_event_name) ? guardFiles(sources, session, environment) : [],
    ...fromUserFiles(sources),
  };
  return { session, sources, context: makeEventContext(event.hook_event_name, given, host) };
}

function bridged({ bridge, inPlace }: OpenOptions, stateFolder: string): Takeover | undefined {
  if (bridge === undefined) return undefined;
  const { joinedTakeover }: typeof import("../hosts/claude/takeover.ts") = require("../hosts/claude/takeover.ts");
  return { ...joinedTakeover(bridge, stateFolder), isInPlace: inPlace };
}
