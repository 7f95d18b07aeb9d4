import { appendRecords } from "../audit/append.ts";
import type { AuditRecord } from "../audit/record.ts";
import { DEFAULT_SETTINGS } from "../config/settings.ts";
import { loadSources, type Source, type SourceOptions } from "../config/sources.ts";
import type { Call, Host } from "../hosts/host.ts";
import { type SessionOptions, whyNoHooks } from "../hosts/session-kind.ts";
import type { Environment } from "../session/locations.ts";
import { Session } from "../session/session.ts";
import { tripwire } from "../tripwire/tripwire.ts";
import { combine } from "../verdict/combine.ts";
import type { Resolution } from "../verdict/verdict.ts";
import { decide } from "./decide.ts";
import { gather } from "./gather.ts";
import { eventStamp, type JobContext } from "./job.ts";
import type { RoundOptions } from "./round.ts";
import { limitStops } from "./stop-limit.ts";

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
  const sources = loadSources(locations, options);
  const context: JobContext = {
    locations,
    sessionFolder: session.folder,
    settings: sources[0]?.file.settings ?? DEFAULT_SETTINGS,
    environment,
    projectVariable: host.projectVariable,
    host: host.name,
    abilities: host.abilities(event.hook_event_name),
  };
  return { session, sources, context };
}

/** The main job: finds the hooks for a call, runs those that are approved, records them and combines their verdicts. */
export async function dispatch(call: Call, options: DispatchOptions): Promise<Outcome> {
  const { host, signal, onFinished } = options;
  const { event } = call;
  const { session, sources, context } = sceneOf(call, options);

  const cause = whyNoHooks(options);
  if (cause) {
    const stamp = eventStamp(event, context);
    const records = [{ type: "hook.skip", ...stamp, source: null, hook: null, outcome: "skipped", cause }] as const;
    const notices = appendRecords(context.locations.stateFolder, records);
    return { ...combine([{ decision: "continue", notices }], context.abilities), records };
  }

  const records: AuditRecord[] = [];
  const gathered = gather(sources, call, host, session);
  const tripped = await tripwire(call, context.locations, context.environment);
  const holds = tripped ? [{ scope: null, cause: tripped }, ...gathered.holds] : gathered.holds;
  const resolution = await decide(call, { ...gathered, holds }, context, {
    signal,
    onFinished,
    isNews: (topic) => session.isNews(topic),
    record(added) {
      records.push(...added);
      return appendRecords(context.locations.stateFolder, added);
    },
  });
  const resumes = context.abilities.block === "resume";
  return { ...(resumes ? limitStops(resolution, event, context.settings.stopLimit, session) : resolution), records };
}
