import { join } from "node:path";
import { messageOf } from "../../base/errors.ts";
import type { Environment } from "../../base/system/environment.ts";
import { lstat } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import { sha256 } from "../../base/system/sha256.ts";
import { PROFILES } from "../../core/hosts/profiles.ts";
import type { PastCall, PastEntry, TranscriptFile } from "../../core/hosts/transcript.ts";
import { pastEntries, TRANSCRIPT_FORMATS } from "../../core/hosts/transcript.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { printNotice } from "../output/page.ts";

export interface PastSession {
  /** Oldest first. */
  readonly entries: readonly PastEntry[];
  /** The calls that no earlier session had. A forked session starts with a copy of another's. */
  readonly calls: readonly PastCall[];
}

/** The transcripts that may be a workspace's, from every agent. */
export function findTranscripts({ workspace, home }: Locations, environment: Environment): TranscriptFile[] {
  return TRANSCRIPT_FORMATS.flatMap((format) => {
    const folder = PROFILES.find(({ host }) => host === format.host)?.folder(home, environment) ?? "";
    const pattern = lstat(folder) && format.files?.(workspace);
    const files = (pattern ? [...new Bun.Glob(pattern).scanSync(folder)] : []).sort().map((name) => {
      const path = join(folder, name);
      return { path, cwd: (format.startFolder ? orSkipped(() => format.startFolder?.(path)) : workspace) ?? "" };
    });
    const sessions = orSkipped(() => format.inDatabase?.(home, environment)) ?? files;
    return sessions.filter(({ cwd }) => isWithin(cwd, workspace)).map((session) => ({ ...session, format }));
  });
}

/** Reads one session at a time, since all of them together may not fit in memory. */
export function* pastSessions(files: readonly TranscriptFile[], workspace: string): Generator<PastSession> {
  const seen = new Set<string>();
  for (const file of files) {
    const entries = orSkipped(() => [...pastEntries(file)].reverse()) ?? [];
    const all = entries.filter((entry) => entry.kind === "tool");
    const isOurs = file.format.startFolder || all.some(({ call }) => isWithin(call.event.cwd ?? "", workspace));
    const calls = isOurs ? all.filter((call) => !seen.has(idOfCall(call))) : [];
    for (const call of calls) seen.add(idOfCall(call));
    yield { entries, calls };
  }
}

/** A short name for a call, which is the same in every replay. */
export function idOfCall({ id, time, call }: PastCall): string {
  return sha256(`${call.event.host_name} ${id} ${time}`).slice(0, 10);
}

function orSkipped<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Error && "code" in error)) throw error;
    printNotice(`Skipped a transcript: ${messageOf(error)}`);
    return undefined;
  }
}
