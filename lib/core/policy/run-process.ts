import { HookcageError } from "../../base/errors.ts";
import { lstat } from "../../base/system/files.ts";
import { abbreviatePath } from "../../base/system/paths.ts";
import { timeoutOf } from "../config/handler.ts";
import { HookProcess } from "../launch/hook-process.ts";
import { INTERNAL } from "../launch/internal.ts";
import type { Program } from "../sandbox/cage/cage.ts";
import type { EarlyLaunchers } from "../sandbox/head-start.ts";
import type { ConfinedRun, Helpers } from "../sandbox/run-in-cage.ts";
import { channelsOf, feedAndWait, runInCage } from "../sandbox/run-in-cage.ts";
import { runnableText } from "../scripts/command-line.ts";
import { ApprovedCheckouts } from "../trust/approved-checkouts.ts";
import type { ApprovedCode } from "../trust/approved-code.ts";
import { isUnitTest } from "../trust/hook-folders.ts";
import { workingFolderOf } from "../workspace/checkouts.ts";
import { findTrustedProgram } from "../workspace/programs.ts";
import { cageFor, rememberNoSupervisor, whyNoSupervisor } from "./cage-for.ts";
import { describeRun, type Run } from "./describe-run.ts";
import { unconfinedEnvironment } from "./reach/environment.ts";
import { gitSetupFor } from "./reach/git.ts";
import { createWriteGrants } from "./reach/granted-paths.ts";
import type { SandboxRequest } from "./reach/request.ts";
import { isUnconfined } from "./reach/request.ts";
import { prepareScratch } from "./scratch.ts";

export interface HookInput {
  readonly event: Uint8Array;
  /** For a plugin, the job that its process loads. */
  readonly plugin?: Uint8Array;
  /** For a hook that needs approval, the code that it must see. */
  readonly approved?: ApprovedCode;
  readonly headStart?: EarlyLaunchers;
  /** Takes over a run whose hook has left processes behind. Without it, those processes are ended. */
  readonly keep?: (run: ConfinedRun, helpers: Helpers) => void;
}

/**
 * Runs a command or a plugin in its own process, confined as its policy says, or unconfined if the sandbox is off.
 * @throws HookcageError when it could not be started that way.
 */
export async function runProcess(request: SandboxRequest, input: HookInput, signal?: AbortSignal): Promise<Run> {
  const { hook, locations } = request;
  if (signal?.aborted) throw new HookcageError("hookcage ran out of time or was told to stop before its turn");
  if (!lstat(locations.workspace)) throw new HookcageError(`its workspace ${locations.workspace} does not exist`);
  // Write grants are created before the first await, so that every hook of this event plans with the same files.
  const isSupervised = whyNoSupervisor(request) === undefined;
  if (request.trial && (!isSupervised || isUnconfined(request)))
    throw new HookcageError("a trial needs the sandbox and its supervisor", {
      run: "hookcage doctor, or leave out --try",
    });
  if (!isSupervised && !isUnconfined(request)) createWriteGrants(request);
  const approved = codeShownTo(request, input.approved);
  const program = await programFor(request, input);
  if (isUnconfined(request)) return runUnconfined(request, program, signal);

  const git = gitSetupFor(request);
  const notices = prepareScratch(request, git);
  const controls = { signal, headStart: input.headStart, keepsHelpers: input.keep !== undefined };
  const run = await runInCage(await cageFor(request, git, approved), program, controls);
  if (!("fault" in run)) {
    if (run.helpers) input.keep?.(run, run.helpers);
    return describeRun(run, request, approved, notices);
  }
  rememberNoSupervisor(request, run.cause);
  return runProcess({ ...request, hook: { ...hook, sandbox: { ...hook.sandbox, supervisor: false } } }, input, signal);
}

/**
 * The approved code that a hook sees, in each checkout that it can reach.
 * @throws HookcageError when that code differs from the disk, and there is no supervisor to serve it.
 */
export function codeShownTo(request: SandboxRequest, code: ApprovedCode | undefined): ApprovedCheckouts | undefined {
  if (!code) return undefined;
  // With the sandbox off, a check has all of the user's rights, so its imports count as its own code.
  const hook = isUnconfined(request) ? { ...request.hook, role: "other" as const } : request.hook;
  const why = isUnconfined(request) ? "the sandbox is off" : whyNoSupervisor(request) && "no supervisor can run here";
  const approved = new ApprovedCheckouts(why ? code.withAllPins() : code, hook, request.locations);
  const [changed] = why ? approved.changedOnDisk() : [];
  if (changed === undefined) return approved;
  const name = abbreviatePath(changed, request.locations.workspace, request.locations.home);
  if (isUnitTest(name, code.manifest.hookFolders) && !code.pinAt(name))
    throw new HookcageError(`${name} is not approved, and cannot be hidden, as ${why}. List it under a hook's "pin"`, {
      run: "hookcage trust",
    });
  throw new HookcageError(`${name} has changed, and its approved version cannot be served, as ${why}`, {
    run: "hookcage trust",
  });
}

async function programFor(request: SandboxRequest, { event, plugin }: HookInput): Promise<Program> {
  const { handler } = request.hook;
  const argv =
    handler.type === "command"
      ? [...shellPrefix(request), await runnableText(handler, request.locations.workspace)]
      : [process.execPath, INTERNAL.plugin];
  return { argv, event, plugin, timeoutMs: timeoutOf(handler) * 1000 };
}

/** The shell and its options, without the command text: bash with no start-up files, or sh if there is no bash. */
function shellPrefix(request: SandboxRequest): string[] {
  const bash = ["/bin/bash", "/usr/bin/bash"].find((path) => lstat(path)) ?? findTrustedProgram("bash", request);
  return bash ? [bash, "--noprofile", "--norc", "-c"] : ["/bin/sh", "-c"];
}

async function runUnconfined(request: SandboxRequest, program: Program, signal: AbortSignal | undefined): Promise<Run> {
  const notices = prepareScratch(request);
  const spec = {
    argv: program.argv,
    cwd: workingFolderOf(request.locations),
    environment: unconfinedEnvironment(request),
  };
  const child = new HookProcess(spec, channelsOf(program));
  await child.end((await feedAndWait(child, program, signal)) ? "spare" : undefined);
  return { result: child.result(), sandbox: { backend: "off" }, notices };
}
