import { join, relative } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import type { RunResult } from "../../base/process/result.ts";
import { lstat } from "../../base/system/files.ts";
import type { SandboxRecord } from "../audit/record.ts";
import { labelOf, timeoutOf } from "../config/handler.ts";
import { SCOPES } from "../config/scopes.ts";
import { HookProcess } from "../launch/hook-process.ts";
import { INTERNAL } from "../launch/internal.ts";
import { runnableText } from "../scripts/command-line.ts";
import type { ApprovedCode } from "../trust/approved-code.ts";
import { workingFolderOf } from "../workspace/locations.ts";
import { backendsFor, noBackendError, rememberNoSupervisor, whyNoSupervisor } from "./choose.ts";
import type { HeadStart } from "./head-start.ts";
import type { Backend } from "./policy/backend.ts";
import { unconfinedEnvironment } from "./policy/environment.ts";
import { createWriteGrants } from "./policy/granted-paths.ts";
import { shellPrefix } from "./policy/programs.ts";
import type { SandboxRequest } from "./policy/request.ts";
import { grantsFor, isUnconfined, workspaceAccessFor } from "./policy/request.ts";
import type { Need, Refusal } from "./refusals/refusal.ts";
import type { Attempt, ConfinedRun } from "./run-confined.ts";
import { runConfined } from "./run-confined.ts";
import { prepareScratch } from "./scratch.ts";

export interface HookInput {
  readonly event: Uint8Array;
  /** For a plugin, the job that its process loads. */
  readonly plugin?: Uint8Array;
  /** For a repository's hook, the code that it must see. */
  readonly approved?: ApprovedCode;
  readonly headStart?: HeadStart;
}

export interface Run {
  readonly result: RunResult;
  readonly sandbox: SandboxRecord;
  readonly notices: readonly string[];
  /** What to tell once in a session. */
  readonly remarks?: readonly string[];
  /** What the sandbox refused it, each with the smallest grant that would help. */
  readonly needs?: readonly Need[];
  readonly refusals?: readonly Refusal[];
  /** The unapproved files that it looked for and was not shown. */
  readonly missed?: readonly string[];
  /** The files that it read as approved, and not as they are now. */
  readonly stale?: readonly string[];
}

/**
 * Runs a command or a plugin in a process of its own, confined as its policy says or not at all.
 * @throws HookcageError when it could not be started that way.
 */
export async function runProcess(request: SandboxRequest, input: HookInput, signal?: AbortSignal): Promise<Run> {
  const { handler, locations, settings } = request;
  if (signal?.aborted) throw new HookcageError("hookcage ran out of time or was told to stop before its turn");
  if (!lstat(locations.workspace)) throw new HookcageError(`its workspace ${locations.workspace} does not exist`);
  // Before the first await, so that every hook of this event plans with the same files in place.
  const isSupervised = whyNoSupervisor(request) === undefined;
  if (request.trial && (!isSupervised || isUnconfined(request)))
    throw new HookcageError("a trial needs the sandbox and its supervisor", {
      run: "hookcage doctor, or import without --try",
    });
  if (!isSupervised && !isUnconfined(request)) createWriteGrants(request);
  const text = await (handler.type === "command" ? runnableText(handler, locations.workspace) : undefined);
  const attempt: Attempt = {
    request,
    argv: text === undefined ? [process.execPath, INTERNAL.plugin] : [...shellPrefix(request), text],
    channels: input.plugin ? ["stdin", "stdout", "stderr", "plugin", "verdict"] : ["stdin", "stdout", "stderr"],
    approved: input.approved,
    headStart: input.headStart,
    isSupervised,
    finish(child) {
      if (input.plugin) child.send("plugin", input.plugin);
      child.send("stdin", input.event);
      return child.finish(timeoutOf(handler) * 1000, signal);
    },
  };
  requireServable(request, input.approved);
  if (isUnconfined(request)) return runUnconfined(attempt);

  const failures: string[] = [];
  for (const backend of backendsFor(request)) {
    const run = await runConfined(backend, attempt);
    if (!("fault" in run)) return describeRun(run, backend, attempt);
    input.headStart?.forget();
    if (run.fault === "supervisor") {
      rememberNoSupervisor(request, run.cause);
      return runProcess({ ...request, settings: { ...settings, supervisor: false } }, input, signal);
    }
    if (signal?.aborted || !backend.isBroken())
      throw new HookcageError(`its sandbox could not be set up (${run.cause})`);
    failures.push(run.cause);
  }
  throw noBackendError(request, failures);
}

/** @throws HookcageError for a hook whose approved code only a supervisor could show it, where there is none. */
export function requireServable(request: SandboxRequest, approved: ApprovedCode | undefined): void {
  const why = isUnconfined(request) ? "the sandbox is off" : whyNoSupervisor(request) && "no supervisor can run here";
  const [changed] =
    why && approved ? [...approved.changedFilesOf(request.handler), ...changedInWorktrees(request, approved)] : [];
  if (changed === undefined) return;
  throw new HookcageError(`${changed} has changed, and its approved version cannot be served, as ${why}`, {
    run: "hookcage trust",
  });
}

function changedInWorktrees({ handler, locations, scope }: SandboxRequest, approved: ApprovedCode): string[] {
  if (!SCOPES[scope].inRepository) return [];
  return approved
    .inEach(locations.worktrees ?? [])
    .flatMap((code) => code.changedFilesOf(handler).map((path) => join(code.workspace, path)));
}

async function describeRun(
  run: ConfinedRun,
  backend: Backend,
  { request, isSupervised, approved }: Attempt,
): Promise<Run> {
  const { result, notices, withheld, missed, stale } = run;
  const label = labelOf(request.handler);
  const inWorkspace = (path: string): string => relative(request.locations.workspace, path);
  const remarks: string[] = [];
  // A worktree often lacks files that git does not track, which is no news.
  const changed = approved ? changedInWorktrees(request, approved).filter((path) => lstat(path)) : [];
  if (changed.length > 0) {
    remarks.push(
      `Hook ${label} sees ${changed.slice(0, 3).join(", ")} as approved for this session's workspace, and not as in that worktree. ` +
        "To use the worktree's version, trust it there and start a session there.",
    );
  }
  if (withheld.length > 0) {
    const names = withheld.slice(0, 3).map(inWorkspace);
    remarks.push(
      `Hook ${label} sees the approved version of ${names.join(", ")}, so its change was not written over the newer one. ` +
        "To review that, run: hookcage trust",
    );
  }
  if (!isSupervised && ((result.exitCode !== 0 && !result.returned) || result.stderr.bytes > 0)) {
    remarks.push(
      `No supervisor can run here, so hook ${label} gets less than its policy allows, and what it is refused cannot be seen. Run: hookcage doctor`,
    );
  }
  return {
    result,
    sandbox: recordOf(request, backend, isSupervised),
    notices,
    remarks,
    ...(run.refusals.length > 0 ? await judgeRefusals(run, request) : {}),
    missed: missed.map(inWorkspace),
    stale: stale.map(inWorkspace),
  };
}

async function judgeRefusals(run: ConfinedRun, request: SandboxRequest): Promise<Pick<Run, "refusals" | "needs">> {
  const { isIdleLook, needsOf } = await import("./refusals/needs.ts");
  const refusals = run.refusals.filter((refusal) => !isIdleLook(refusal, run, request));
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

async function runUnconfined({ request, argv, channels, finish }: Attempt): Promise<Run> {
  const notices = prepareScratch(request);
  const spec = { argv, cwd: workingFolderOf(request.locations), environment: unconfinedEnvironment(request) };
  return { result: await finish(new HookProcess(spec, channels)), sandbox: { backend: "off" }, notices };
}
