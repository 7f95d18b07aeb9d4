import { HookcageError, messageOf } from "../../base/errors.ts";
import type { RunResult } from "../../base/process/result.ts";
import { lstat } from "../../base/system/files.ts";
import type { SandboxRecord } from "../audit/record.ts";
import { labelOf, timeoutOf } from "../config/handler.ts";
import { type Channel, type Ending, HookProcess } from "../launch/hook-process.ts";
import { INTERNAL } from "../launch/internal.ts";
import { runnableText } from "../scripts/command-line.ts";
import { backendsFor, INSTALL_ADVICE } from "./choose.ts";
import type { Backend, Started } from "./policy/backend.ts";
import { unconfinedEnvironment } from "./policy/environment.ts";
import { gitView } from "./policy/git.ts";
import { createWriteGrants } from "./policy/granted-paths.ts";
import { planPolicy } from "./policy/plan.ts";
import type { Policy } from "./policy/policy.ts";
import { shellPrefix } from "./policy/programs.ts";
import { grantsFor, isUnconfined, type SandboxRequest } from "./policy/request.ts";
import { prepareScratch } from "./scratch.ts";

export interface HookInput {
  readonly event: Uint8Array;
  /** For a plugin, the job that its process loads. */
  readonly plugin?: Uint8Array;
}

export interface Run {
  readonly result: RunResult;
  readonly sandbox: SandboxRecord;
  readonly notices: readonly string[];
  /** What the sandbox seems to have refused, with the grant for each. */
  readonly hints: readonly string[];
}

interface Attempt {
  readonly request: SandboxRequest;
  readonly argv: readonly string[];
  readonly input: HookInput;
  readonly signal: AbortSignal | undefined;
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
  createWriteGrants(request);
  const text = await (handler.type === "command" ? runnableText(handler, locations.workspace) : undefined);
  const argv = text === undefined ? [process.execPath, INTERNAL.plugin] : [...shellPrefix(request), text];
  const attempt = { request, argv, input, signal };
  if (isUnconfined(request)) return runUnconfined(attempt);

  const failures: string[] = [];
  for (const backend of backendsFor(request)) {
    const run = await runConfined(backend, attempt);
    if (typeof run !== "string") return run;
    if (signal?.aborted || !backend.isBroken()) throw new HookcageError(`its sandbox could not be set up (${run})`);
    failures.push(run);
  }
  const wanted = settings.backend === "auto" ? "no sandbox works" : `the ${settings.backend} sandbox does not work`;
  const causes = failures.length > 0 ? ` (${failures.join("; ")})` : "";
  throw new HookcageError(`${wanted} on this machine${causes}. ${INSTALL_ADVICE}`);
}

/** Gives the cause instead when the backend failed before any of the hook ran. */
async function runConfined(backend: Backend, attempt: Attempt): Promise<Run | string> {
  const { request, argv } = attempt;
  const notices: string[] = [];
  const plan = (): Promise<Policy> => {
    const git = gitView(request);
    notices.push(...prepareScratch(request, git));
    return planPolicy(request, git);
  };
  let started: Started;
  try {
    started = await backend.start({ argv, channels: channelsFor(attempt), policy: plan });
  } catch (error) {
    if (error instanceof HookcageError) throw error;
    return messageOf(error);
  }
  const { child, policy, restore } = started;
  const result = await feedAndFinish(child, attempt);
  const restored = restore?.() ?? [];
  notices.push(...restored);
  if (!backend.reachedHook(result.status, result.exitCode === null)) {
    return result.stderr.text.trim() || `${backend.name} ended with ${result.exitCode ?? result.signal}`;
  }

  const { read, write, env } = grantsFor(request);
  const { abi, gaps } = backend;
  const { workspaceAccess: workspace, network } = policy;
  const sandbox: SandboxRecord = {
    backend: backend.name,
    abi,
    workspace,
    network,
    read,
    write,
    env,
    gaps,
    ...(restored.length > 0 ? { restored } : {}),
  };
  const complaints = result.exitCode === 0 ? result.stderr.text : `${result.stderr.text}\n${result.stdout.text}`;
  if (complaints.trim() === "") return { result, sandbox, notices, hints: [] };
  const { explainRefusals } = await import("./hints.ts");
  const hints = explainRefusals(complaints, policy, request, backend.name);
  return {
    result,
    sandbox,
    notices,
    hints: hints.map((hint) => `Hook ${labelOf(request.handler)} is confined: ${hint}`),
  };
}

async function runUnconfined(attempt: Attempt): Promise<Run> {
  const { request, argv } = attempt;
  const notices = prepareScratch(request);
  const spec = { argv, cwd: request.locations.workspace, environment: unconfinedEnvironment(request) };
  const result = await feedAndFinish(new HookProcess(spec, channelsFor(attempt)), attempt);
  return { result, sandbox: { backend: "off" }, notices, hints: [] };
}

function channelsFor({ input }: Attempt): Channel[] {
  return input.plugin ? ["stdin", "stdout", "stderr", "plugin", "verdict"] : ["stdin", "stdout", "stderr"];
}

function feedAndFinish(child: HookProcess, { request, input, signal }: Attempt): Promise<Ending> {
  if (input.plugin) child.send("plugin", input.plugin);
  child.send("stdin", input.event);
  return child.finish(timeoutOf(request.handler) * 1000, signal);
}
