// What the user and the audit log are told of a confined run.

import { join, relative } from "node:path";
import type { RunResult } from "../../base/process/result.ts";
import { lstat } from "../../base/system/files.ts";
import type { SandboxRecord } from "../audit/record.ts";
import { labelOf } from "../config/handler.ts";
import { SCOPES } from "../config/scopes.ts";
import { rulesFor } from "../event/events.ts";
import type { ApprovedCode } from "../trust/approved-code.ts";
import { pinsOf } from "../trust/manifest.ts";
import { openCheckouts } from "../workspace/locations.ts";
import type { Backend } from "./policy/backend.ts";
import type { SandboxRequest } from "./policy/request.ts";
import { grantsFor, roleIn, scratchFoldersFor, workspaceAccessFor } from "./policy/request.ts";
import type { Need, Refusal } from "./refusals/refusal.ts";
import type { ConfinedRun, RunAttempt } from "./run-confined.ts";

export interface Run {
  readonly result: RunResult;
  readonly sandbox: SandboxRecord;
  readonly notices: readonly string[];
  /** What to tell once in a session. */
  readonly onceNotices?: readonly string[];
  /** What the sandbox refused it, each with the smallest grant that would help. */
  readonly needs?: readonly Need[];
  readonly refusals?: readonly Refusal[];
  /** The unapproved files that it looked for and was not shown. */
  readonly missed?: readonly string[];
  /** The files that it read as approved, and not as they are now. */
  readonly stale?: readonly string[];
  /** The files that it was not let change, since it had been shown another version. */
  readonly withheld?: readonly string[];
  /** The project's files that have changed, and that it was shown as approved. */
  readonly oldCode?: readonly string[];
  /** Whether it was ended for filling its private folders, or wrote while their disk was full. */
  readonly lackedRoom?: boolean;
}

export function changedInWorktrees({ handler, locations, scope }: SandboxRequest, approved: ApprovedCode): string[] {
  if (!SCOPES[scope].inRepository) return [];
  return approved
    .inEach(locations.worktrees ?? [])
    .flatMap((code) => code.changedFilesOf(handler).map((path) => join(code.workspace, path)));
}

/**
 * What a hook imports is always the project's code. Its script and its pins are too if it judges finished work, as
 * `python3 test_app.py` does at a stop. A guard's or a context hook's are only its own rules.
 */
function oldProjectCode(request: SandboxRequest, approved: ApprovedCode): string[] {
  const { handler, locations, event } = request;
  const judgesWork = roleIn(request) !== "guard" && !rulesFor(event.hook_event_name).stdoutIsContext;
  const { imported } = pinsOf(handler, approved.manifest);
  return approved.inEach(openCheckouts(locations)).flatMap((code) =>
    code
      .changedProjectFilesOf(handler)
      .filter((path) => judgesWork || imported?.files.includes(path))
      .map((path) => join(code.workspace, path))
      // A worktree often lacks files that git does not track, which is no news.
      .filter((path) => code === approved || lstat(path)),
  );
}

export async function describeRun(
  run: ConfinedRun,
  backend: Backend,
  { request, isSupervised, approved }: RunAttempt,
): Promise<Run> {
  const { result, notices, withheld, missed, stale, space } = run;
  const label = labelOf(request.handler);
  const inWorkspace = (path: string): string => relative(request.locations.workspace, path);
  const onceNotices: string[] = [];
  // A worktree often lacks files that git does not track, which is no news.
  const changed = approved ? changedInWorktrees(request, approved).filter((path) => lstat(path)) : [];
  if (changed.length > 0) {
    onceNotices.push(
      `Hook ${label} sees ${changed.slice(0, 3).join(", ")} as approved for this session's workspace, and not as in that worktree. ` +
        "To use the worktree's version, trust it there and start a session there.",
    );
  }
  const [settings] = run.withoutLogins;
  if (settings && result.exitCode !== 0 && run.policy.network !== false) {
    onceNotices.push(
      `Hook ${label} failed, and was shown ${inWorkspace(settings)} without its logins. If it needs them, add that file to its "read" grants.`,
    );
  }
  if (!isSupervised && ((result.exitCode !== 0 && !result.returned) || result.stderr.bytes > 0)) {
    onceNotices.push(
      `No supervisor can run here, so hook ${label} gets less than its policy allows, and what it is refused cannot be seen. Run: hookcage doctor`,
    );
  }
  return {
    result,
    sandbox: recordOf(request, backend, isSupervised),
    notices: space.exceeded ? [...notices, describeRunaway(label, space.exceeded, request)] : notices,
    lackedRoom: space.lackedRoom,
    onceNotices,
    ...(run.refusals.length > 0 ? await judgeRefusals(run, request) : {}),
    missed: missed.map(inWorkspace),
    stale: stale.map(inWorkspace),
    withheld: withheld.map(inWorkspace),
    oldCode: approved ? oldProjectCode(request, approved).map(inWorkspace) : [],
  };
}

function describeRunaway(label: string, limit: string, request: SandboxRequest): string {
  return (
    `Hook ${label} added more than ${limit} to its private folders, so it was ended and its new temporary and cache files were removed. ` +
    `Its state is in ${scratchFoldersFor(request).state}. For more room, give it a "write" grant on a folder of your choice.`
  );
}

async function judgeRefusals(run: ConfinedRun, request: SandboxRequest): Promise<Pick<Run, "refusals" | "needs">> {
  const { isHarmlessRead, needsOf } = await import("./refusals/needs.ts");
  const refusals = run.refusals.filter((refusal) => !isHarmlessRead(refusal, run, request));
  return { refusals, needs: needsOf({ ...run, refusals }, request) };
}

/** The grants in force, as the audit log has them. */
export function reachOf(request: SandboxRequest): Omit<SandboxRecord, "backend"> {
  const { network, read, write, env, git } = grantsFor(request);
  return {
    workspace: workspaceAccessFor(request),
    network: network === true,
    ...(typeof network === "boolean" ? {} : { hosts: network }),
    ...(git === "write" ? { git } : {}),
    read,
    write,
    env,
  };
}

export function recordOf(request: SandboxRequest, { name, abi }: Backend, supervised: boolean): SandboxRecord {
  return { backend: name, abi: abi?.version, ...reachOf(request), gaps: [], supervised };
}
