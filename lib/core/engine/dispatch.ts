import type { Environment } from "../../base/system/environment.ts";
import type { AuditRecord } from "../audit/record.ts";
import { loadSources, type Source, type SourceOptions, settingsOf } from "../config/sources.ts";
import { type SessionOptions, whyNoHooks } from "../event/session-kind.ts";
import { NO_OPINION, type Resolution } from "../event/verdict.ts";
import type { Call, Host } from "../hosts/protocol/host.ts";
import { tripwire } from "../tripwire/tripwire.ts";
import { Session } from "../workspace/session.ts";
import { isIdle } from "./idle.ts";
import type { JobContext } from "./job.ts";
import type { RoundOptions } from "./round.ts";

export interface DispatchOptions extends SourceOptions, SessionOptions, Pick<RoundOptions, "signal" | "onFinished"> {
  readonly host: Host;
  readonly environment: Environment;
  /** Our own working folder. */
  readonly cwd: string;
  /** Where the agent was started, when the caller knows better than the host. */
  readonly projectFolder?: string;
}

export interface Outcome extends Resolution {
  /** Everything this event added to the audit log, apart from async runs. */
  readonly records: readonly AuditRecord[];
}

/** Where an event takes place: its session, its hook files, and what its hooks share. */
export interface Scene {
  readonly session: Session;
  readonly sources: readonly Source[];
  readonly context: JobContext;
}

export function sceneOf({ event }: Call, options: DispatchOptions, readOnly = false): Scene {
  const { host, environment, cwd } = options;
  const session = new Session({
    id: event.session_id ?? undefined,
    projectFolder: options.projectFolder ?? host.projectFolder(environment, cwd),
    cwd: event.cwd || cwd,
    environment,
    readOnly,
  });
  const { locations } = session;
  const sources = loadSources(locations, options, (key, parse) => session.files.memo(key, parse));
  const context: JobContext = {
    locations,
    sessionFolder: session.files.folder,
    settings: settingsOf(sources),
    environment,
    projectVariable: host.projectVariable,
    host: host.name,
    abilities: host.abilities(event.hook_event_name),
  };
  return { session, sources, context };
}

/** The main job: finds the hooks for a call, runs those that are approved, records them and combines their verdicts. */
export async function dispatch(call: Call, options: DispatchOptions): Promise<Outcome> {
  const scene = sceneOf(call, options);
  const { session, sources, context } = scene;
  const cause = whyNoHooks(options);
  if (cause) return (await import("./engage.ts")).abstain(call, scene, cause);

  const tripped = await tripwire(call, context.locations, context.environment);
  const idle = !tripped && !session.hasNotices() && sources.every((source) => isIdle(source, call, session));
  return idle ? { ...NO_OPINION, records: [] } : (await import("./engage.ts")).engage(call, scene, options, tripped);
}
