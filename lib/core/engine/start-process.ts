import type { EventContext } from "../config/context.ts";
import { optionsOf } from "../config/handler.ts";
import type { AgentEvent } from "../event/event.ts";
import type { HookContext } from "../plugin/define-hook.ts";
import type { PluginJob } from "../plugin/process.ts";
import type { Run } from "../policy/describe-run.ts";
import type { SandboxRequest } from "../policy/reach/request.ts";
import type { HookInput } from "../policy/run-process.ts";
import { keepsState } from "../scripts/modules.ts";
import { closedCheckouts } from "../workspace/checkouts.ts";
import { checkoutOf } from "./follow-agent.ts";
import type { Job } from "./job.ts";

/** An event can be 64 MiB, so all hooks share one copy of its JSON. */
const eventJson = new WeakMap<AgentEvent, Uint8Array>();

export function hookContextOf({ hook: { handler, scope }, event }: Job, { locations }: EventContext): HookContext {
  const options = (handler.type === "plugin" ? optionsOf(handler) : undefined) ?? {};
  const { home, checkouts } = locations;
  return { options, workspace: checkoutOf(event, locations), checkouts, home, scope };
}

type StartOptions = Pick<HookInput, "headStart" | "keep"> & { readonly signal?: () => AbortSignal };

/** `jobs` are one command, or one or more plugins. */
export async function runInOneProcess(
  jobs: readonly Job[],
  request: SandboxRequest,
  options: StartOptions,
): Promise<Run> {
  const event = eventJson.getOrInsertComputed(request.event, () => lineOf(JSON.stringify(request.event)));
  const closed = closedCheckouts(request.locations);
  const plugins = jobs.flatMap((job): PluginJob[] =>
    job.code ? [{ code: job.code, context: { ...hookContextOf(job, request), closedCheckouts: closed } }] : [],
  );
  const plugin = plugins.length > 0 ? Buffer.from(JSON.stringify(plugins)) : undefined;
  const { runProcess } = await import("../policy/run-process.ts");
  const input = { event, plugin, approved: jobs[0]?.approval?.code, headStart: options.headStart, keep: options.keep };
  const modules = plugins.flatMap(({ code }) => ("modules" in code ? code.modules : []));
  const hasStores = plugins.length === 1 && modules.some(keepsState);
  return runProcess({ ...request, modules: modules.map(({ path }) => path), hasStores }, input, options.signal?.());
}

/** The text and a newline, as bytes. Appending the newline to the string would copy the text once more. */
function lineOf(text: string): Buffer {
  const line = Buffer.alloc(Buffer.byteLength(text) + 1, "\n");
  line.write(text);
  return line;
}
