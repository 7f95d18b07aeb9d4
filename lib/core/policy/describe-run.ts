// What the user and the audit log are told of a confined run.

import { relative } from "node:path";
import type { RunResult } from "../../base/process/result.ts";
import { abbreviatePath } from "../../base/system/paths.ts";
import type { SandboxRecord } from "../audit/record.ts";
import type { Role } from "../config/resolved-hook.ts";
import { rulesFor } from "../event/events.ts";
import type { Backend } from "../sandbox/cage/backend.ts";
import type { Refusal } from "../sandbox/refusals/refusal.ts";
import { isMachineFact } from "../sandbox/refusals/routine.ts";
import type { ConfinedRun } from "../sandbox/run-in-cage.ts";
import type { ApprovedCheckouts } from "../trust/approved-checkouts.ts";
import type { SandboxRequest } from "./reach/request.ts";
import { privateFoldersFor } from "./reach/request.ts";
import type { Need } from "./refusals/need.ts";
import { NEEDS_HELPERS, NEEDS_VISITORS } from "./refusals/need.ts";

export interface Run {
  readonly result: RunResult;
  readonly sandbox: SandboxRecord;
  readonly notices: readonly string[];
  /** Notices to give only once per session. */
  readonly onceNotices?: readonly string[];
  /** What the sandbox refused the hook, each with the smallest grant that would help. */
  readonly needs?: readonly Need[];
  readonly refusals?: readonly Refusal[];
  /** What else the hook seems to lack. That is told and offered like `needs`, but has no bearing on a verdict. */
  readonly lacks?: readonly Need[];
  /** The unapproved files that the hook looked for and that were hidden from it. */
  readonly missed?: readonly string[];
  /** The files that the hook read in their approved version, while the disk has another. */
  readonly stale?: readonly string[];
  /** The files that the hook could not change, because the disk has a newer version than the hook saw. */
  readonly withheld?: readonly string[];
  /** The project's own changed files that the hook used in their approved version. */
  readonly oldCode?: readonly string[];
  /** Whether the hook was ended for filling its private folders, or wrote while their disk was full. */
  readonly lackedRoom?: boolean;
  /** Set if the hook is known to have changed no file outside its private folders. */
  readonly changedNothing?: boolean;
  /** Set if the hook used something that only the supervisor can serve. */
  readonly needsWatching?: boolean;
  /** The non-zero exit codes of the hook's processes, if a supervisor saw them. */
  readonly failedWith?: readonly number[];
}

export async function describeRun(
  run: ConfinedRun,
  request: SandboxRequest,
  approved: ApprovedCheckouts | undefined,
  notices: readonly string[],
): Promise<Run> {
  const { result, backend, withheld, missed, stale, space, proxyFault, failedWith } = run;
  const { label, role } = request.hook;
  const inWorkspace = (path: string): string => relative(request.locations.workspace, path);
  // A guard's or context hook's script is only the hook's own logic. Any other may be project code, such as a test.
  const judgesWork = role !== "guard" && !rulesFor(request.event.hook_event_name).stdoutIsContext;
  return {
    result,
    sandbox: { ...recordOf(request, backend, run.isSupervised), ...(run.leftToKernel && { watched: false }) },
    notices: [
      ...notices,
      ...(proxyFault
        ? [`Hook ${label} could not use your proxy (${proxyFault}). Check http_proxy and https_proxy.`]
        : []),
      ...(space.exceeded ? [describeRunaway(label, space.exceeded, request)] : []),
    ],
    lackedRoom: space.lackedRoom,
    changedNothing: run.changedNothing,
    needsWatching: run.needsWatching,
    failedWith,
    onceNotices: onceNoticesOf(run, request, approved),
    ...(await judgeRefusals({ ...run, refusals: [...run.refusals, ...routineThatCounts(run, role)] }, request)),
    lacks: request.hook.grants.helpers
      ? []
      : [run.lostBackgroundWork ? NEEDS_HELPERS : run.listenedForOthers ? NEEDS_VISITORS : []].flat(),
    missed: missed.map(inWorkspace),
    stale: stale.map(inWorkspace),
    withheld: withheld.map(inWorkspace),
    oldCode: approved?.oldProjectCode(judgesWork, stale).map(inWorkspace) ?? [],
  };
}

function onceNoticesOf(
  run: ConfinedRun,
  { hook, locations }: SandboxRequest,
  approved: ApprovedCheckouts | undefined,
): string[] {
  const { result } = run;
  const notices: string[] = [];
  const changed = approved?.changedInWorktrees(run.stale) ?? [];
  if (changed.length > 0) {
    notices.push(
      `Hook ${hook.label} sees ${changed.slice(0, 3).join(", ")} as approved for this session's workspace, and not as in that worktree. ` +
        "To use the worktree's version, trust it there and start a session there.",
    );
  }
  if ([...run.stale, ...run.missed].some((path) => approved?.isComparedOnUse(path))) {
    const pack = hook.handler.pack ? `The pack ${hook.handler.pack.name}` : "A pack";
    notices.push(
      `${pack} has changed since it was approved, so the approved version keeps running. To review the change, run: hookcage trust`,
    );
  }
  const [settings] = run.withoutLogins;
  if (settings && result.exitCode !== 0 && run.policy.network !== false) {
    notices.push(
      `Hook ${hook.label} failed, and was shown ${abbreviatePath(settings, locations.workspace, locations.home)} without its logins. If it needs them, add that file to its "read" grants.`,
    );
  }
  if (!run.isSupervised && ((result.exitCode !== 0 && !result.returned) || result.stderr.bytes > 0)) {
    notices.push(
      `No supervisor can run here, so hook ${hook.label} gets less than its policy allows, and what it is refused cannot be seen. Run: hookcage doctor`,
    );
  }
  return notices;
}

function describeRunaway(label: string, limit: string, request: SandboxRequest): string {
  return (
    `Hook ${label} added more than ${limit} to its private folders, so it was ended and its new temporary and cache files were removed. ` +
    `Its state is in ${privateFoldersFor(request).state}. For more room, give it a "write" grant on a folder of your choice.`
  );
}

/** A routine lookup counts if the hook ended badly and its errors name the file. If a guard failed, every lookup counts. */
function routineThatCounts({ routine, result }: ConfinedRun, role: Role): Refusal[] {
  if (result.exitCode === 0) return [];
  const hasGuardFailed = role === "guard" && result.exitCode !== 2;
  return routine.filter(({ kind, target }) => {
    const isNamed = result.stderr.text.includes(target) && target.split("/").length > 2;
    return isNamed || (hasGuardFailed && kind === "read" && !isMachineFact(target));
  });
}

export async function judgeRefusals(
  run: ConfinedRun,
  request: SandboxRequest,
): Promise<Pick<Run, "refusals" | "needs">> {
  if (run.refusals.length === 0) return {};
  const { isHarmlessRead, needsOf } = await import("./refusals/needs.ts");
  const refusals = run.refusals.filter((refusal) => !isHarmlessRead(refusal, run, request));
  return { refusals, needs: needsOf({ ...run, refusals }, request) };
}

/** The grants in force, as the audit log has them. */
export function reachOf(request: SandboxRequest): Omit<SandboxRecord, "backend"> {
  const { network, read, write, env, git, sockets, helpers } = request.hook.grants;
  return {
    workspace: request.hook.workspaceAccess,
    network: network === true,
    ...(typeof network === "boolean" ? {} : { hosts: network }),
    ...(git === "write" ? { git } : {}),
    read,
    write,
    env,
    ...(sockets?.length ? { sockets } : {}),
    ...(helpers ? { helpers } : {}),
  };
}

export function recordOf(request: SandboxRequest, { name, abi }: Backend, supervised: boolean): SandboxRecord {
  return { backend: name, abi: abi?.version, ...reachOf(request), gaps: [], supervised };
}
