import { HookcageError, messageOf } from "../../base/errors.ts";
import { holdsCapability } from "../../base/system/capabilities.ts";
import { realPath } from "../../base/system/files.ts";
import { CAP_DAC_OVERRIDE } from "../../base/system/kernel.ts";
import { ARCHITECTURE } from "../../base/system/syscall.ts";
import { labelOf } from "../config/handler.ts";
import type { Channel, HookProcess, ProcessResult } from "../launch/hook-process.ts";
import { INTERNAL } from "../launch/internal.ts";
import type { LaunchInstructions } from "../launch/launcher.ts";
import { STATUS } from "../launch/launcher.ts";
import { startLauncher } from "../launch/start-launcher.ts";
import { ApprovedCheckouts } from "../trust/approved-checkouts.ts";
import type { ApprovedCode } from "../trust/approved-code.ts";
import { openCheckouts, workingFolderOf } from "../workspace/locations.ts";
import type { HeadStart } from "./head-start.ts";
import { supervisedRules, unsupervisedRules } from "./kernel-rules.ts";
import { usableAbi } from "./landlock/backend.ts";
import type { Backend, Started } from "./policy/backend.ts";
import { buildPolicy } from "./policy/build.ts";
import { confinedEnvironment } from "./policy/environment.ts";
import { gitSetupFor } from "./policy/git.ts";
import type { Policy } from "./policy/policy.ts";
import type { SandboxRequest } from "./policy/request.ts";
import {
  grantsFor,
  isRootInAnothersWorkspace,
  roleIn,
  scratchFoldersFor,
  sessionFoldersFor,
} from "./policy/request.ts";
import { acrossCheckouts } from "./protection/across-checkouts.ts";
import { Permissions } from "./protection/permissions.ts";
import { ProtectedPaths } from "./protection/protected-paths.ts";
import type { Refusal } from "./refusals/refusal.ts";
import { prepareScratch } from "./scratch.ts";
import { compileFilter } from "./seccomp/bpf.ts";
import { filterRules } from "./seccomp/filter.ts";
import { SpaceWatch } from "./space/space-watch.ts";
import { watchRules } from "./supervisor/calls.ts";
import { SupervisedRun } from "./supervisor/supervised-run.ts";
import { Supervisor } from "./supervisor/supervisor.ts";
import { OwnEdits } from "./view/own-edits.ts";

/** One try at running a hook. */
export interface RunAttempt {
  readonly request: SandboxRequest;
  readonly argv: readonly string[];
  readonly channels: readonly Channel[];
  /** For a hook that needs approval, the code that it must see. */
  readonly approved: ApprovedCode | undefined;
  readonly isSupervised: boolean;
  readonly eventBytes: number;
  readonly headStart: HeadStart | undefined;
  /** Sends the hook its input, and waits for its end. */
  readonly finish: (child: HookProcess) => Promise<ProcessResult>;
}

export interface ConfinedRun {
  readonly result: ProcessResult;
  readonly policy: Policy;
  readonly permissions: Permissions;
  readonly notices: readonly string[];
  readonly refusals: readonly Refusal[];
  /** The paths that it was not let change, since it had been shown their approved version. */
  readonly withheld: readonly string[];
  /** The new code that it looked for and was not shown. */
  readonly missed: readonly string[];
  /** The files that it read as approved, and not as they are now. */
  readonly stale: readonly string[];
  /** The settings files that it read without their logins. */
  readonly withoutLogins: readonly string[];
  readonly space: Pick<SpaceWatch, "exceeded" | "lackedRoom">;
}

/** Why none of the hook ran. */
export interface NotStarted {
  readonly fault: "backend" | "supervisor";
  readonly cause: string;
}

/**
 * Runs a hook under one backend: starts the launcher, instructs it, and answers its calls until it has ended.
 * @throws HookcageError when the hook cannot run as its policy says, under any backend.
 */
export async function runConfined(backend: Backend, attempt: RunAttempt): Promise<ConfinedRun | NotStarted> {
  const { request, argv, isSupervised } = attempt;
  const { abi, hasOwnMounts } = backend;
  const isPlugin = request.handler.type === "plugin";
  const overridesModes = isRootInAnothersWorkspace(request);
  // The launcher starts before it is confined, so it must not see granted variables: one could be LD_PRELOAD.
  const maySkipExec =
    isPlugin &&
    !overridesModes &&
    (usableAbi(request.settings)?.allThreads ?? true) &&
    grantsFor(request).env.length === 0;
  // A head start is saved in the session's folder, and with all of the network it would hold the proxy's password.
  const headStart = maySkipExec && grantsFor(request).network === true ? undefined : attempt.headStart;
  const everywhere = isSupervised ? undefined : attempt.approved?.inEach(openCheckouts(request.locations));
  const approved = attempt.approved && new ApprovedCheckouts(attempt.approved, request.locations);
  const notices: string[] = [];

  let started: Started;
  try {
    started = await backend.start({
      request,
      isSupervised,
      overridesModes,
      startLauncher: (spec) => headStart?.launcherFor(spec) ?? startLauncher(spec),
      launcher: {
        channels: [...attempt.channels, "status", "instructions"],
        argv: [process.execPath, INTERNAL.confine],
        environment: maySkipExec ? confinedEnvironment(request) : {},
        dropsCapabilities: maySkipExec,
      },
      policy() {
        const git = gitSetupFor(request);
        notices.push(...prepareScratch(request, git));
        return buildPolicy(request, git);
      },
      kernelRules: (policy) =>
        isSupervised
          ? supervisedRules(policy)
          : unsupervisedRules(
              policy,
              permissionsFor(policy, request),
              backend,
              (path) => everywhere?.some(({ pins }) => pins.has(path)) === true,
            ),
    });
  } catch (error) {
    if (error instanceof HookcageError) throw error;
    return { fault: "backend", cause: messageOf(error) };
  }

  const { child, policy, ruleset } = started;
  const { environment, network } = policy;
  const watching = { signalsAreScoped: abi?.scopes ?? true, networkIsOpen: network === true, hasOwnMounts };
  const rules = filterRules({
    network: network === true,
    abi,
    pid: child.pid,
    watched: isSupervised ? watchRules(watching) : undefined,
  });
  const filter = Buffer.from(compileFilter(rules, ARCHITECTURE)).toString("base64");
  const instructions: LaunchInstructions = {
    ruleset,
    filter,
    supervised: isSupervised,
    cwd: workingFolderOf(request.locations),
    argv,
    environment,
    isPlugin,
    overridesModes: started.overridesModes,
    maySkipExec,
  };
  child.send("instructions", Buffer.from(JSON.stringify(instructions)));

  const permissions = permissionsFor(policy, request, true);
  const space = new SpaceWatch({
    folders: policy.scratch,
    state: realPath(scratchFoldersFor(request).state),
    pid: child.pid,
    eventBytes: attempt.eventBytes,
    isSupervised,
    end: () => child.terminate(),
  });
  const facts = {
    space,
    lacksRule: started.lacksRule,
    policy,
    permissions,
    hasOwnMounts,
    isWeakenedRoot: holdsCapability(CAP_DAC_OVERRIDE) && !started.overridesModes,
    pid: child.pid,
    sessionFolder: request.sessionFolder,
    emptyFolders: realPath(sessionFoldersFor(request).lostFolders),
    approved,
    ownEdits: approved && ownEditsOf(request, approved),
    isTrial: request.trial === true,
  };
  const run = new SupervisedRun(facts);
  const supervisor = new Supervisor(run, () => child.kill());
  child.followStatus((listener) => supervisor.listen(listener));
  const result = await attempt.finish(child).finally(() => {
    space.finish();
    supervisor.close();
  });

  if (supervisor.failure) throw new HookcageError(`it was ended, because ${messageOf(supervisor.failure)}`);
  if (supervisor.unusable) return { fault: "supervisor", cause: supervisor.unusable };
  if (result.status === STATUS.noListener) return { fault: "supervisor", cause: noListenerCause(result.stderr.text) };
  if (result.status !== STATUS.confined && !result.timedOut) {
    const cause = result.stderr.text.trim() || `${backend.name} ended with ${result.exitCode ?? result.signal}`;
    return { fault: "backend", cause };
  }
  if (run.proxyFault)
    notices.push(
      `Hook ${labelOf(request.handler)} could not use your proxy (${run.proxyFault}). Check http_proxy and https_proxy.`,
    );
  const refusals = run.refusals.worthTelling(result.exitCode === 0 ? "" : result.stderr.text);
  const shown = { withheld: [...run.withheld], missed: [...run.missed], stale: run.stale };
  const withoutLogins = run.servedTexts.used;
  return { result, policy, permissions, notices, refusals, withoutLogins, space, ...shown };
}

function ownEditsOf(request: SandboxRequest, { all }: ApprovedCheckouts): OwnEdits | undefined {
  if (roleIn(request) !== "check") return undefined;
  const isAnothers = (path: string): boolean => all.some((code) => code.isAnothersFile(path, request.handler));
  return new OwnEdits(`${scratchFoldersFor(request).toolCache}.edits`, isAnothers);
}

/** With `remember`, git's answers are kept for the session. A mere look writes nothing. */
export function permissionsFor(policy: Policy, request: SandboxRequest, remember = false): Permissions {
  const { locations, environment, userHooks = [], sessionFolder } = request;
  return new Permissions(
    policy,
    acrossCheckouts(
      locations,
      (each) => new ProtectedPaths(each, environment, userHooks, remember ? sessionFolder : undefined),
    ),
  );
}

function noListenerCause(complaint: string): string {
  return complaint.includes("EBUSY")
    ? "another program supervises this process already, as WSL 2 does with mirrored networking"
    : `this kernel gives no seccomp listener (${complaint.trim()})`;
}
