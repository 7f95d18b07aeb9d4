import { parseDuration } from "../../base/text/duration.ts";
import type { LogEntry } from "./read.ts";

export interface LogFilter {
  /** The start of a session's id. */
  readonly session?: string;
  readonly event?: string;
  readonly tool?: string;
  readonly outcome?: string;
  readonly host?: string;
  /** Matches a hook whose label contains `part` or equals one of `names`. */
  readonly hook?: { readonly part: string; readonly names: readonly string[] };
  /** Leaves out the runs of test cases. */
  readonly withoutTests?: boolean;
  readonly workspace?: string;
  readonly since?: number;
  readonly until?: number;
}

export function passes(entry: LogEntry, filter: LogFilter): boolean {
  const { session, event, tool, outcome, host, hook, workspace, since, until } = filter;
  return (
    (session === undefined || entry.session_id?.startsWith(session) === true) &&
    (event === undefined || entry.event?.toLowerCase() === event.toLowerCase()) &&
    (tool === undefined || entry.tool_name?.toLowerCase() === tool.toLowerCase()) &&
    (outcome === undefined || entry.outcome === outcome) &&
    (host === undefined || entry.host === host) &&
    !(filter.withoutTests && entry.host === "test") &&
    (hook === undefined || entry.hook?.includes(hook.part) || hook.names.some((name) => name === entry.hook)) &&
    (workspace === undefined || entry.workspace === workspace) &&
    (since === undefined || entry.time >= since) &&
    (until === undefined || entry.time < until)
  );
}

/** Reads an age such as `2h`, or an ISO 8601 date or time, which is local unless it says otherwise. */
export function parseTime(text: string, now: number): number | undefined {
  const age = parseDuration(text);
  if (age !== undefined) return now - age;
  if (!/^\d{4}-\d\d-\d\d/.test(text)) return undefined;
  // `Date.parse` takes a date without a time as UTC.
  const time = Date.parse(text.length === 10 ? `${text}T00:00` : text);
  return Number.isNaN(time) ? undefined : time;
}
