import { recallJson } from "../../base/json.ts";
import type { EventContext } from "../../core/config/context.ts";
import type { PlannedHook } from "../../core/engine/planned.ts";
import { runInOneProcess } from "../../core/engine/start-process.ts";
import type { AgentEvent } from "../../core/event/event.ts";
import { keepsState } from "../../core/scripts/modules.ts";

/** What a plugin returned for one event, or else what it threw. */
export interface BatchAnswer {
  readonly value?: unknown;
  readonly thrown?: string;
}

const DRIVER_PATH = "/hookcage-replay.js";

/** A plugin that calls another once for each event, on fresh modules, as a process for each event would have. */
const DRIVER = `export default async ({ entry, paths, events }, context) => {
  const answers = [];
  for (const event of events) {
    for (const path of paths) delete require.cache[path];
    const { default: hook } = await import(entry);
    try {
      answers.push({ value: await hook(event, structuredClone(context)) });
    } catch (error) {
      answers.push({ thrown: String(error) });
    }
    if (process.exitCode) return;
  }
  return { answers };
};`;

/**
 * Calls a plugin on many events in one confined process, since starting a process costs far more than most plugins.
 * Gives no answers if the process did something that cannot be traced to one event, such as exiting or printing JSON.
 */
export async function runBatch(
  { hook, approval, code }: PlannedHook,
  events: readonly AgentEvent[],
  context: EventContext,
  signal: AbortSignal,
): Promise<readonly (BatchAnswer | undefined)[]> {
  if (!code || !("modules" in code)) return [];
  const paths = code.modules.map(({ path }) => path).filter((path) => !path.includes("/node_modules/"));
  const { hook_event_name, session_id, transcript_path } = events[0] as AgentEvent;
  const event = { hook_event_name, session_id, transcript_path, entry: code.entry, paths, events };
  const modules = [{ path: DRIVER_PATH, source: DRIVER, imports: [] }, ...code.modules];
  const job = { hook, approval, event, code: { entry: DRIVER_PATH, modules } };
  const { result, needs = [] } = await runInOneProcess([job], { ...context, hook, event }, { signal: () => signal });
  if (result.exitCode !== 0 || result.stdout.json !== "") return [];
  const { answers } = recallJson<{ answers?: unknown }>(result.returned?.json) ?? {};
  if (!Array.isArray(answers)) return [];
  // A second run would count the call twice.
  if (hasState(code)) return answers;
  // A throw may mean a hold: after a refusal, or over bad options. Only a run of its own can tell.
  const first = answers.findIndex((answer) => answer?.thrown !== undefined);
  return answers.map((answer, at) => (at === first || (needs.length > 0 && answer?.thrown) ? undefined : answer));
}

export function hasState(code: PlannedHook["code"]): boolean {
  return code !== undefined && "modules" in code && code.modules.some(keepsState);
}
