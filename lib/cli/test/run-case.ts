import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { HookcageError, messageOf } from "../../base/errors.ts";
import type { Environment } from "../../base/system/environment.ts";
import { realPath } from "../../base/system/files.ts";
import { appendRecords } from "../../core/audit/append.ts";
import type { AuditRecord, RunRecord } from "../../core/audit/record.ts";
import { type Grants, labelOf } from "../../core/config/handler.ts";
import type { Candidate } from "../../core/engine/candidates.ts";
import { decide } from "../../core/engine/decide.ts";
import type { JobContext } from "../../core/engine/job.ts";
import type { FinishedJob } from "../../core/engine/run-job.ts";
import type { Resolution } from "../../core/event/verdict.ts";
import { plain } from "../../core/hosts/plain/adapter.ts";
import type { Call } from "../../core/hosts/protocol/host.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { removeTree } from "../../core/workspace/old-sessions.ts";
import { completeEvent } from "./case-event.ts";
import type { Case } from "./case-file.ts";
import { judge } from "./judge.ts";
import { type Subject, withheldFrom } from "./subject.ts";

export interface TestContext {
  readonly locations: Locations;
  readonly environment: Environment;
  readonly signal: AbortSignal;
}

export interface HookRun extends Pick<RunRecord, "hook" | "outcome" | "exit_code" | "sandbox" | "ignored"> {
  readonly withheld: Grants | undefined;
  readonly stdout: string;
  readonly stderr: string;
  /** What the sandbox seems to have refused. */
  readonly hints: readonly string[];
}

export interface CaseResult extends Pick<Case, "path" | "line" | "name"> {
  /** Empty when the case passed. */
  readonly failures: readonly string[];
  readonly runs: readonly HookRun[];
}

interface Rehearsal {
  readonly resolution: Resolution;
  readonly finished: readonly FinishedJob[];
  readonly records: readonly AuditRecord[];
}

/** Sends a case's event through the real matcher and sandbox, and compares the outcome with what it expects. */
export async function runCase(testCase: Case, subject: Subject, bench: TestContext): Promise<CaseResult> {
  const { path, line, name, event, expect, hook } = testCase;
  try {
    const call = plain.normalise({ ...completeEvent(event, bench.locations) }, undefined);
    const candidates = subject.candidates
      .filter((candidate) => candidate.hook.event === event.hook_event_name)
      .filter((candidate) => labelOf(candidate.hook.handler).includes(hook));
    // Otherwise a case that expects nothing to happen would outlive its hook, or pass with a misspelt event.
    if (candidates.length === 0) {
      throw new HookcageError(`${subject.source.name} has no ${event.hook_event_name} hook${hook && ` "${hook}"`}`);
    }
    const { resolution, finished, records } = await rehearse(call, { ...subject, candidates }, bench);
    const runs = finished.map((each) => describeRun(each, subject));
    return { path, line, name, failures: judge(expect, resolution, records), runs };
  } catch (error) {
    if (!(error instanceof HookcageError)) throw error;
    return { path, line, name, failures: [messageOf(error)], runs: [] };
  }
}

async function rehearse(
  call: Call,
  subject: Subject,
  { locations, environment, signal }: TestContext,
): Promise<Rehearsal> {
  const context: JobContext = {
    locations,
    environment,
    settings: subject.settings,
    sessionFolder: mkdtempSync(join(realPath(tmpdir()), "hookcage-case-")),
    rehearsal: true,
    host: "test",
    abilities: plain.abilities(call.event.hook_event_name),
  };
  const finished: FinishedJob[] = [];
  const records: AuditRecord[] = [];
  const run = (candidates: readonly Candidate[]): Promise<Resolution> =>
    decide(call, { candidates, holds: [], notices: [] }, context, {
      signal: () => signal,
      isNews: () => false,
      onFinished: (job) => finished.push(job),
      record(added) {
        records.push(...added);
        // A log that cannot be written is not the hook's notice, and must not fail a case that expects none.
        appendRecords(locations.stateFolder, subject.trusted ? added : added.map(unapproved));
        return [];
      },
    });
  try {
    const resolution = await run(subject.candidates.filter(({ hook }) => !hook.handler.async));
    // Async hooks are waited for, so that their failures show. As in a real run, their verdicts do not count.
    await run(subject.candidates.filter(({ hook }) => hook.handler.async).map(inForeground));
    return { resolution, finished, records };
  } finally {
    removeTree(context.sessionFolder);
  }
}

function inForeground({ hook, ...candidate }: Candidate): Candidate {
  return { ...candidate, hook: { ...hook, handler: { ...hook.handler, async: false, canApprove: false } } };
}

function unapproved(record: AuditRecord): AuditRecord {
  return record.type === "hook.run" ? { ...record, trust_digest: null } : record;
}

function describeRun({ job, run, record }: FinishedJob, subject: Subject): HookRun {
  const { hook, outcome, exit_code, sandbox, ignored } = record;
  const { result, hints } = run;
  const withheld = withheldFrom(job.hook, subject);
  return {
    hook,
    outcome,
    exit_code,
    sandbox,
    ignored,
    withheld,
    stdout: result.stdout.text,
    stderr: result.stderr.text,
    hints,
  };
}
