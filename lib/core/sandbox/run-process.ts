import { HookcageError } from "../../base/errors.ts";
import { lstat } from "../../base/system/files.ts";
import { timeoutOf } from "../config/handler.ts";
import { HookProcess } from "../launch/hook-process.ts";
import { INTERNAL } from "../launch/internal.ts";
import { runnableText } from "../scripts/command-line.ts";
import type { ApprovedCode } from "../trust/approved-code.ts";
import { workingFolderOf } from "../workspace/locations.ts";
import { backendsFor, noBackendError, rememberNoSupervisor, whyNoSupervisor } from "./choose.ts";
import { changedInWorktrees, describeRun, type Run } from "./describe-run.ts";
import type { HeadStart } from "./head-start.ts";
import { unconfinedEnvironment } from "./policy/environment.ts";
import { createWriteGrants } from "./policy/granted-paths.ts";
import { shellPrefix } from "./policy/programs.ts";
import type { SandboxRequest } from "./policy/request.ts";
import { isUnconfined, roleIn } from "./policy/request.ts";
import type { RunAttempt } from "./run-confined.ts";
import { runConfined } from "./run-confined.ts";
import { prepareScratch } from "./scratch.ts";

export interface HookInput {
  readonly event: Uint8Array;
  /** For a plugin, the job that its process loads. */
  readonly plugin?: Uint8Array;
  /** For a hook that needs approval, the code that it must see. */
  readonly approved?: ApprovedCode;
  readonly headStart?: HeadStart;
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
  const approved = codeShownTo(request, input.approved);
  const attempt: RunAttempt = {
    request,
    argv: text === undefined ? [process.execPath, INTERNAL.plugin] : [...shellPrefix(request), text],
    channels: input.plugin ? ["stdin", "stdout", "stderr", "plugin", "verdict"] : ["stdin", "stdout", "stderr"],
    approved,
    headStart: input.headStart,
    isSupervised,
    eventBytes: input.event.length,
    finish(child) {
      if (input.plugin) child.send("plugin", input.plugin);
      child.send("stdin", input.event);
      return child.finish(timeoutOf(handler) * 1000, signal);
    },
  };
  requireApprovedCode(request, approved);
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

/** With the sandbox off, even a check has all of the user's rights, and so must run nothing that has changed. */
export function codeShownTo(request: SandboxRequest, approved: ApprovedCode | undefined): ApprovedCode | undefined {
  return isUnconfined(request) ? approved : approved?.shownTo(request.handler, roleIn(request));
}

/** @throws HookcageError for a hook whose approved code only a supervisor could show it, where there is none. */
export function requireApprovedCode(request: SandboxRequest, approved: ApprovedCode | undefined): void {
  const why = isUnconfined(request) ? "the sandbox is off" : whyNoSupervisor(request) && "no supervisor can run here";
  const [changed] =
    why && approved ? [...approved.changedFilesOf(request.handler), ...changedInWorktrees(request, approved)] : [];
  if (changed === undefined) return;
  throw new HookcageError(`${changed} has changed, and its approved version cannot be served, as ${why}`, {
    run: "hookcage trust",
  });
}

async function runUnconfined({ request, argv, channels, finish }: RunAttempt): Promise<Run> {
  const notices = prepareScratch(request);
  const spec = { argv, cwd: workingFolderOf(request.locations), environment: unconfinedEnvironment(request) };
  return { result: await finish(new HookProcess(spec, channels)), sandbox: { backend: "off" }, notices };
}
