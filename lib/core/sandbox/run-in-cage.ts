import { HookcageError, messageOf } from "../../base/errors.ts";
import { holdsCapability } from "../../base/system/capabilities.ts";
import { CAP_DAC_OVERRIDE } from "../../base/system/kernel.ts";
import type { ProcessTree } from "../../base/system/process-tree.ts";
import { ARCHITECTURE } from "../../base/system/syscall.ts";
import type { Channel, HookProcess, ProcessResult } from "../launch/hook-process.ts";
import { INTERNAL, WILL_LOAD_PLUGIN } from "../launch/internal.ts";
import type { LaunchInstructions } from "../launch/launcher.ts";
import { STATUS } from "../launch/launcher.ts";
import { startLauncher } from "../launch/start-launcher.ts";
import type { Backend, Started } from "./cage/backend.ts";
import type { Cage, LeftToKernel, Program } from "./cage/cage.ts";
import { Permissions } from "./cage/permissions.ts";
import type { Policy } from "./cage/policy.ts";
import { backendsFor, noBackendError } from "./choose.ts";
import type { EarlyLaunchers } from "./head-start.ts";
import { supervisedRules, unsupervisedRules } from "./kernel-rules.ts";
import { usableAbi } from "./landlock/backend.ts";
import type { Refusal } from "./refusals/refusal.ts";
import { compileFilter } from "./seccomp/bpf.ts";
import { filterRules } from "./seccomp/filter.ts";
import { SpaceWatch } from "./space/space-watch.ts";
import { BarredCalls, stoppingBarredCalls } from "./supervisor/barred-calls.ts";
import { watchRules } from "./supervisor/calls.ts";
import { SupervisedRun } from "./supervisor/supervised-run.ts";
import { Supervisor } from "./supervisor/supervisor.ts";
import { OwnEdits } from "./view/own-edits.ts";

/** How long a hook's other processes may take to follow the first. Many end as soon as their input does. */
const SETTLING_MS = 200;

export interface RunControls {
  readonly signal?: AbortSignal;
  readonly headStart?: EarlyLaunchers;
  /** Whether the caller will keep the hook's background processes, and end them later through `helpers`. */
  readonly keepsHelpers?: boolean;
}

/** The processes that a hook has left running. They are confined and supervised as before. */
export interface Helpers {
  areRunning(): boolean;
  /** All that the hook and its helpers have been refused so far. */
  refusals(): Refusal[];
  end(): Promise<void>;
}

export interface ConfinedRun {
  readonly result: ProcessResult;
  readonly backend: Backend;
  readonly isSupervised: boolean;
  /** The reads that the supervisor did not see, if any. */
  readonly leftToKernel: LeftToKernel | undefined;
  /** Whether the hook used something that only the supervisor can serve. */
  readonly needsWatching: boolean;
  /** Whether the supervisor saw that the hook changed no file outside its private folders. */
  readonly changedNothing: boolean;
  readonly policy: Policy;
  readonly permissions: Permissions;
  readonly refusals: readonly Refusal[];
  /** The refused lookups that tools make by themselves, and normally do without. */
  readonly routine: readonly Refusal[];
  readonly helpers: Helpers | undefined;
  /** Whether processes that the hook left running were ended. */
  readonly lostBackgroundWork: boolean;
  /** Whether the hook listened on a port, and no connection of its own came. */
  readonly listenedForOthers: boolean;
  /** The paths that the hook could not change, because the disk has a newer version than the hook saw. */
  readonly withheld: readonly string[];
  /** The unapproved files that the hook looked for and that were hidden from it. */
  readonly missed: readonly string[];
  /** The files that the hook read in their approved version, while the disk has another. */
  readonly stale: readonly string[];
  /** The settings files that the hook read with their logins removed. */
  readonly withoutLogins: readonly string[];
  /** Why the user's proxy could not be used. */
  readonly proxyFault: string | undefined;
  /** The non-zero exit codes of the hook's processes. Unknown without a supervisor. */
  readonly failedWith: readonly number[] | undefined;
  readonly space: Pick<SpaceWatch, "exceeded" | "lackedRoom">;
}

/** Why the hook could not be started. None of its code has run. */
export interface NotStarted {
  readonly fault: "backend" | "supervisor";
  readonly cause: string;
}

/**
 * Runs a program in a cage, under the first backend that works. Gives a fault only if no supervisor can run here.
 * @throws HookcageError when the program cannot run as the cage says.
 */
export async function runInCage(
  cage: Cage,
  program: Program,
  controls: RunControls,
): Promise<ConfinedRun | NotStarted> {
  const failures: string[] = [];
  for (const backend of backendsFor(cage, program.plugin !== undefined)) {
    const run = await runUnder(backend, cage, program, controls);
    if (!("fault" in run)) return run;
    controls.headStart?.forget();
    if (run.fault === "supervisor") return run;
    if (controls.signal?.aborted || !backend.isBroken())
      throw new HookcageError(`its sandbox could not be set up (${run.cause})`);
    failures.push(run.cause);
  }
  throw noBackendError(cage.backends, failures);
}

export function channelsOf({ plugin }: Program): Channel[] {
  return plugin ? ["stdin", "stdout", "stderr", "plugin", "verdict"] : ["stdin", "stdout", "stderr"];
}

/** Sends a process its input, and waits for its end. Gives whether it ended by itself. */
export function feedAndWait(child: HookProcess, program: Program, signal: AbortSignal | undefined): Promise<boolean> {
  if (program.plugin) child.send("plugin", program.plugin);
  child.send("stdin", program.event);
  return child.wait(program.timeoutMs, signal);
}

async function runUnder(
  backend: Backend,
  cage: Cage,
  program: Program,
  controls: RunControls,
): Promise<ConfinedRun | NotStarted> {
  let started: StartedHook;
  try {
    started = startHook(backend, cage, program, controls.headStart);
  } catch (error) {
    if (error instanceof HookcageError) throw error;
    return { fault: "backend", cause: messageOf(error) };
  }

  const { child, policy, lacksRule, leftToKernel, barred } = started;
  const permissions = new Permissions(policy, cage.protectedNames);
  const space = new SpaceWatch({
    folders: policy.scratch,
    state: cage.folders.state,
    pid: child.pid,
    eventBytes: program.event.length,
    isSupervised: cage.isSupervised,
    end: () => child.terminate(),
  });
  const run = new SupervisedRun({
    ...{ space, lacksRule, policy, permissions, leftToKernel, barred },
    hasOwnMounts: backend.hasOwnMounts,
    isWeakenedRoot: holdsCapability(CAP_DAC_OVERRIDE) && !started.overridesModes,
    pid: child.pid,
    listenersFolder: cage.folders.listeners,
    hasHelpers: cage.hasHelpers,
    emptyFolders: cage.folders.empty,
    approved: cage.approved,
    ownEdits: cage.ownEdits && new OwnEdits(cage.ownEdits.record, cage.ownEdits.isAnothers),
    isTrial: cage.isTrial,
  });
  const supervisor = new Supervisor(run, () => child.kill());
  child.followStatus((listener) => supervisor.listen(listener));
  const { processes } = run;
  const end = async (): Promise<void> => {
    await child.end();
    space.finish();
    supervisor.close();
  };
  const hasEndedItself = await feedAndWait(child, program, controls.signal);
  const isKept = controls.keepsHelpers && hasEndedItself && !supervisor.failure && processes.hasSurvivors;
  const lostBackgroundWork = hasEndedItself && !isKept && (await outlastsSettling(processes));
  const helpers = isKept
    ? {
        areRunning: () => processes.hasSurvivors && !space.exceeded && !supervisor.failure,
        refusals: () => run.refusals.all,
        end,
      }
    : undefined;
  if (!helpers) await end();
  const result = child.result();

  if (supervisor.failure) throw new HookcageError(`it was ended, because ${messageOf(supervisor.failure)}`);
  if (supervisor.unusable) return { fault: "supervisor", cause: supervisor.unusable };
  if (result.status === STATUS.noListener) return { fault: "supervisor", cause: noListenerCause(result.stderr.text) };
  if (result.status !== STATUS.confined && !result.timedOut) {
    const cause = result.stderr.text.trim() || `${backend.name} ended with ${result.exitCode ?? result.signal}`;
    return { fault: "backend", cause };
  }
  return {
    ...{ result, backend, policy, permissions, space, leftToKernel },
    needsWatching: run.needsWatching,
    refusals: run.refusals.all,
    routine: run.refusals.routine,
    helpers,
    lostBackgroundWork,
    listenedForOthers: run.networkInUse?.listenedForOthers === true,
    changedNothing: cage.isSupervised && !run.hasChangedFiles,
    isSupervised: cage.isSupervised,
    withheld: [...run.withheld],
    missed: [...run.missed],
    stale: run.stale,
    withoutLogins: run.servedTexts.used,
    proxyFault: run.networkInUse?.proxyFault,
    failedWith: cage.isSupervised ? [...processes.failedWith] : undefined,
  };
}

/** Waits briefly for a hook's other processes to end. Gives whether any had to be ended, or still runs. */
async function outlastsSettling(processes: ProcessTree): Promise<boolean> {
  for (const end = performance.now() + SETTLING_MS; processes.hasSurvivors; await Bun.sleep(2)) {
    if (performance.now() > end) return true;
  }
  // A hook that ends meanwhile also clears away the orphans of this one.
  return processes.hasLostSurvivor;
}

type StartedHook = Started & { readonly barred: BarredCalls };

/** Starts the launcher, and tells it how to confine itself and what to run. */
function startHook(backend: Backend, cage: Cage, program: Program, headStart: EarlyLaunchers | undefined): StartedHook {
  const { isSupervised, overridesModes, approved, hasHelpers } = cage;
  const { environment, network } = cage.policy;
  const { abi, hasOwnMounts } = backend;
  const isPlugin = program.plugin !== undefined;
  // To become the plugin without exec, the launcher must start with the hook's variables, before it is confined. So
  // none may be a granted variable, such as LD_PRELOAD.
  const maySkipExec =
    isPlugin && !overridesModes && (usableAbi(cage.backends)?.allThreads ?? true) && !cage.hasGrantedVariables;
  // A head start saves the launcher's variables to disk, and with full network those can hold the proxy's password.
  const early = maySkipExec && network === true ? undefined : headStart;
  const started = backend.start({
    cage,
    isPlugin,
    startLauncher: (spec) => early?.launcherFor(spec) ?? startLauncher(spec),
    launcher: {
      channels: [...channelsOf(program), "status", "instructions"],
      argv: [process.execPath, INTERNAL.confine, ...(maySkipExec ? [WILL_LOAD_PLUGIN] : [])],
      environment: maySkipExec ? environment : {},
      dropsCapabilities: maySkipExec,
    },
    kernelRules(policy) {
      if (isSupervised) return supervisedRules(policy);
      const permissions = new Permissions(policy, cage.protectedNames);
      return unsupervisedRules(policy, permissions, backend, (path) => approved?.at(path) !== undefined);
    },
  });

  const watching = { signalsAreScoped: abi?.scopes ?? true, networkIsOpen: network === true, hasOwnMounts, hasHelpers };
  const watched = isSupervised ? watchRules({ ...watching, leftToKernel: started.leftToKernel }) : undefined;
  const rules = filterRules({ network: network === true, abi, pid: started.child.pid, watched });
  const instructions: LaunchInstructions = {
    ruleset: started.ruleset,
    filter: Buffer.from(compileFilter(isSupervised ? stoppingBarredCalls(rules) : rules, ARCHITECTURE)).toString(
      "base64",
    ),
    supervised: isSupervised,
    cwd: cage.cwd,
    argv: program.argv,
    environment,
    isPlugin,
    overridesModes: started.overridesModes,
    maySkipExec,
  };
  started.child.send("instructions", Buffer.from(JSON.stringify(instructions)));
  return { ...started, barred: new BarredCalls(rules) };
}

function noListenerCause(complaint: string): string {
  return complaint.includes("EBUSY")
    ? "another program supervises this process already, as WSL 2 does with mirrored networking"
    : `this kernel gives no seccomp listener (${complaint.trim()})`;
}
