import { attempt } from "../../base/errors.ts";
import { compressOldLogs, removeOldLogs } from "../audit/old-logs.ts";
import type { EventContext } from "../config/context.ts";
import { removeOldCaches } from "../state/old-caches.ts";
import { removeOld, removeOldSessions } from "../state/old-sessions.ts";

/** Keeps the state folder from growing for ever. The first event of each session does a bounded share. */
export function tidyStateFolder({ locations, settings: { keepLogDays } }: EventContext): void {
  const { stateFolder } = locations;
  const daysAgo = (days: number): number => Date.now() - days * 86_400_000;
  const chores = [
    () => removeOldSessions(stateFolder, daysAgo(7)),
    // These were killed. An engine that still runs ends, and a new one starts.
    () => removeOld("engines", stateFolder, daysAgo(1)),
    // A session writes its records afresh whenever its settings load.
    () => removeOld("takeovers", stateFolder, daysAgo(90)),
    () => removeOldCaches(stateFolder, daysAgo(30)),
    () => keepLogDays !== undefined && removeOldLogs(stateFolder, daysAgo(keepLogDays)),
    () => compressOldLogs(stateFolder),
  ];
  // Tidying must never change a verdict. After a failure, the next session tries again.
  for (const chore of chores) attempt(chore);
}
