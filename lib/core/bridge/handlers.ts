// Which of the handlers that Claude Code has loaded it may keep.

import { isRecord } from "../../base/json.ts";
import type { Source } from "../config/source.ts";
import { fileInForce, type Trust } from "../trust/assess.ts";
import type { Locations } from "../workspace/locations.ts";

type Fields = Record<string, unknown>;

/** A handler as Claude Code has loaded it. `group` has the other fields of its group, such as the matcher. */
export interface LoadedHandler {
  readonly event: string;
  readonly group: Fields;
  readonly fields: Fields;
  /** Set for a plugin's handler, of which Claude Code shows only `TELLING_FIELDS`. */
  readonly isSummary?: boolean;
}

/** The fields that say what a handler does. */
const TELLING_FIELDS = ["type", "url", "prompt", "server", "tool"];

/** The handlers in a `hooks` block. */
export function handlersIn(hooks: unknown): LoadedHandler[] {
  return Object.entries(isRecord(hooks) ? hooks : {}).flatMap(([event, groups]) =>
    [groups]
      .flat()
      .filter(isRecord)
      .flatMap(({ hooks: list, ...group }) =>
        [list]
          .flat()
          .filter(isRecord)
          .map((fields) => ({ event, group, fields })),
      ),
  );
}

/** The reverse of `handlersIn`. */
export function blockOf(handlers: readonly LoadedHandler[]): object {
  const byEvent = [...Map.groupBy(handlers, ({ event }) => event)].map(([event, ofEvent]) => [
    event,
    [...Map.groupBy(ofEvent, ({ group }) => group)].map(([group, members]) => ({
      ...group,
      hooks: members.map(({ fields }) => fields),
    })),
  ]);
  return Object.fromEntries(byEvent);
}

/**
 * Gives a test for the handlers that only Claude Code can run, and that are on the disk just as they were approved.
 * A caller that has assessed its one source passes the `trust`, since that reads every pinned file.
 */
export function approvedIn(
  sources: readonly Source[],
  locations: Locations,
  trust?: Trust,
): (handler: LoadedHandler) => boolean {
  const known = sources.flatMap((source) => {
    const { agentHandlers = [] } = source.file;
    const approved = agentHandlers.length > 0 ? (fileInForce(source, locations, trust).agentHandlers ?? []) : [];
    return agentHandlers.map((each) => ({ ...each, isApproved: approved.some((it) => Bun.deepEquals(it, each)) }));
  });
  return ({ event, group, fields, isSummary }) => {
    // Claude Code drops the fields that it does not know. Of the others, only a missing `if` would widen a handler.
    const names = ["if", ...Object.keys(fields)];
    const isSame = (other: Readonly<Fields>): boolean =>
      isSummary ? tell(other) === tell(fields) : names.every((name) => Bun.deepEquals(other[name], fields[name]));
    const alike = known.filter(
      (each) => each.event === event && each.matcher === (group.matcher ?? "") && isSame(each.fields),
    );
    // Summaries that differ only in other fields, such as their headers, cannot be told apart, so all must be approved.
    return alike.length > 0 && alike.every(({ isApproved }) => isApproved);
  };
}

function tell(fields: Readonly<Fields>): string {
  const shown: Fields = { ...fields, url: typeof fields.url === "string" ? fields.url.split(/[?#]/)[0] : undefined };
  return JSON.stringify(TELLING_FIELDS.map((name) => shown[name]));
}

/** A notice if Claude Code has loaded more handlers than hookcage finds, so that some of them run nowhere. */
export function lostHandlers(loaded: number, { error, file }: Source, place: string): string[] {
  const isTold = error || file.problems.some(({ skipped }) => skipped);
  const found = file.hooks.length + (file.agentHandlers?.length ?? 0);
  if (isTold || loaded <= found) return [];
  return [`Some hooks of ${place} do not run, because they are in no file that hookcage can review.`];
}
