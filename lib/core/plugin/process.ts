import { setCloseOnExec, writeAll } from "../../base/system/descriptor.ts";
import type { BuiltinLoader } from "../config/builtins.ts";
import { CHANNELS, readChannel, writeChannel } from "../launch/channels.ts";
import type { PluginCode } from "../scripts/modules.ts";
import { INERT_GLOBALS } from "../scripts/self-contained.ts";
import type { HookContext } from "./api.ts";
import { DID_NOT_START, describeError, type Invocation, invoke } from "./invoke.ts";
import { importPlugin } from "./loader.ts";

export interface PluginJob {
  readonly code: PluginCode;
  readonly context: HookContext;
}

export interface TimedInvocation extends Invocation {
  readonly durationMs: number;
}

/** The main function of a plugin's process, which is already confined. Gives the exit code, unless a plugin set one. */
export async function runPlugins(loadBuiltin: BuiltinLoader): Promise<number | undefined> {
  const jobs: [PluginJob, ...PluginJob[]] = JSON.parse(readChannel(CHANNELS.plugin).toString());
  const event = readChannel(CHANNELS.stdin).toString();
  setCloseOnExec(CHANNELS.verdict, true);

  let loaded = false;
  const run = ({ code, context }: PluginJob): Promise<Invocation> => {
    const load = async (): Promise<{ default?: unknown }> => {
      const module = await ("entry" in code ? importPlugin(code.entry, code.modules) : loadBuiltin(code.builtin));
      loaded = true;
      return module;
    };
    return invoke(load, JSON.parse(event), context);
  };
  // Without this, a process that runs out of work while the plugin is still waiting would exit 0.
  process.once("beforeExit", () => {
    console.error("The plugin's promise can never settle.");
    process.exit(1);
  });
  // Loading can also end the process without a throw that reaches us, as when a timer throws.
  process.once("exit", (exitCode) => {
    if (!loaded && exitCode === 1) process.exitCode = DID_NOT_START;
  });

  const reportRejections = failOnRejections(() => loaded && jobs.length === 1);
  if (jobs.length > 1) return runInTurn(jobs, run, reportRejections);
  const { exitCode, verdict, error } = await run(jobs[0]);
  if (error) console.error(error);
  writeChannel(CHANNELS.verdict, verdict);
  // After a block or a failure, do not yield: code that the plugin left running could undo the result.
  if (!(exitCode ?? Number(process.exitCode))) await reportRejections();
  return exitCode;
}

/** Loads and calls an empty plugin of our own, which readies the transpiler and the API for a real one. */
export async function rehearsePlugin(): Promise<void> {
  const path = "/hookcage-rehearsal.ts";
  const source = 'import { defineHook } from "hookcage"; export default defineHook("Stop", (): void => {});';
  const context: HookContext = { options: {}, workspace: "/", home: "/", scope: "user" };
  await invoke(() => importPlugin(path, [{ path, source, imports: [] }]), { hook_event_name: "Stop" }, context);
  await new Promise((resolve) => setImmediate(resolve));
}

/** Runs plugins one by one, and writes each result as a line of JSON as soon as it is ready. */
async function runInTurn(
  jobs: readonly PluginJob[],
  run: (job: PluginJob) => Promise<Invocation>,
  reportRejections: () => Promise<void>,
): Promise<number> {
  // The plugins share these globals. A plugin that changes one fails here, and is then run again alone.
  for (const name of INERT_GLOBALS.split(/\s+/)) Object.freeze(Reflect.get(globalThis, name));
  for (const job of jobs) {
    const startedAt = performance.now();
    const invocation = await run(job);
    await reportRejections();
    const timed: TimedInvocation = { ...invocation, durationMs: performance.now() - startedAt };
    writeAll(CHANNELS.verdict, `${JSON.stringify(timed)}\n`);
  }
  return 0;
}

/**
 * Makes an unhandled rejection fail the plugin, so that a check that threw and was never awaited does not pass.
 * If `mayGoOn`, the plugin keeps running and can still block, since the rejection may come from mere logging.
 * Gives a function that waits until pending rejections have been reported.
 */
function failOnRejections(mayGoOn: () => boolean): () => Promise<void> {
  // Saved now, before a plugin can replace `setImmediate`.
  const nextTurn = setImmediate;
  let wasLeft = false;
  process.on("unhandledRejection", (error) => {
    // A plugin with its own listener handles the rejection itself.
    if (process.listenerCount("unhandledRejection") > 1) return;
    console.error(describeError(error));
    if (!mayGoOn()) process.exit(1);
    wasLeft = true;
  });
  process.once("exit", (exitCode) => {
    if (wasLeft && exitCode === 0) process.exitCode = 1;
  });
  // Bun reports rejections between turns of the event loop.
  return () => new Promise((resolve) => nextTurn(resolve));
}
