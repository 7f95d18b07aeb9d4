import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadBuiltin } from "../../../plugins/index.ts";
import { HookcageError } from "../../base/errors.ts";
import { realPath } from "../../base/system/files.ts";
import type { EventContext } from "../../core/config/context.ts";
import type { ResolvedHook } from "../../core/config/resolved-hook.ts";
import { combineResults } from "../../core/engine/combine-results.ts";
import { planEvent } from "../../core/engine/plan.ts";
import type { EventPlan, PlannedFile, PlannedHook } from "../../core/engine/planned.ts";
import { runPlan } from "../../core/engine/run-plan.ts";
import type { AgentEvent } from "../../core/event/event.ts";
import type { Decision } from "../../core/event/verdict.ts";
import type { Call } from "../../core/hosts/protocol/host.ts";
import { type PastEntry, plainEntries } from "../../core/hosts/transcript.ts";
import { testTranscriptIn } from "../../core/policy/reach/agent-files.ts";
import { removeTree } from "../../core/state/old-sessions.ts";
import { type BatchAnswer, hasState, runBatch } from "./batch.ts";
import type { PastSession } from "./sessions.ts";

/** Few enough that a batch ends well within a hook's timeout, and that progress shows. */
const BATCH_SIZE = 200;

/** What the guards made of one call. */
export interface Judgement {
  readonly decision: Decision;
  readonly reason: string;
  /** The part of the call that decided, and the hook that did. */
  readonly event: AgentEvent;
  readonly hook?: ResolvedHook;
  /** How each guard that crashed or timed out failed. */
  readonly failures: readonly string[];
}

/** For each hook, its answers to the events that a batch covered. */
type Answers = Map<ResolvedHook, Map<AgentEvent, BatchAnswer | undefined>>;

/** Judges a session's calls in order. Its hooks share a scratch folder for their state, which is then removed. */
export async function* judgeCalls(
  session: PastSession,
  files: readonly PlannedFile[],
  real: EventContext,
  signal: AbortSignal,
): AsyncGenerator<Judgement> {
  const sessionFolder = mkdtempSync(join(realPath(tmpdir()), "hookcage-replay-"));
  const context = { ...real, sessionFolder, isTest: true } as const;
  try {
    const calls = withTranscript(session, testTranscriptIn(sessionFolder));
    for (let start = 0; start < calls.length; start += BATCH_SIZE) {
      const plans: EventPlan[] = [];
      for (const call of calls.slice(start, start + BATCH_SIZE)) plans.push(await planEvent(call, files, context));
      const answers = await runBatches(plans, context, signal);
      for (const plan of plans) {
        const judgement = await carryOut(plan, answers, signal);
        if (signal.aborted) throw new HookcageError("Interrupted before all the calls had been replayed.");
        yield judgement;
      }
    }
  } finally {
    removeTree(sessionFolder);
  }
}

/** Writes a copy of the transcript, and tells each call how much of the copy came before it. */
function withTranscript({ entries, calls }: PastSession, transcript_path: string): Call[] {
  const lines = entries.map((entry) => plainEntries(entry).reduce((text, it) => `${text}${JSON.stringify(it)}\n`, ""));
  writeFileSync(transcript_path, lines.join(""));
  const starts = new Map<PastEntry, number>();
  let size = 0;
  for (const [index, entry] of entries.entries()) {
    starts.set(entry, size);
    size += Buffer.byteLength(lines[index] ?? "");
  }
  return calls.map((past) => {
    const { call, id: tool_use_id } = past;
    const fields = { session_id: "hookcage-replay", tool_use_id, transcript_path, transcript_size: starts.get(past) };
    const views = call.views.map((view) => ({ ...view, event: { ...view.event, ...fields } }));
    return { ...call, event: { ...call.event, ...fields }, views };
  });
}

async function runBatches(plans: readonly EventPlan[], context: EventContext, signal: AbortSignal): Promise<Answers> {
  const plugins = plans.flatMap(({ hooks }) => hooks).filter(({ action, code }) => action === "run" && code);
  const answers: Answers = new Map();
  for (const [hook, turns] of Map.groupBy(plugins, (planned) => planned.hook)) {
    // A plugin's entries share its state, so each must see the calls in their order among the others'.
    const code = turns[0]?.code;
    if (hasState(code) && plugins.some((other) => other.hook !== hook && entryOf(other.code) === entryOf(code)))
      continue;
    const events = turns.flatMap(({ views = [] }) => views.map(({ event }) => event));
    const given = await runBatch(turns[0] as PlannedHook, events, context, signal);
    answers.set(hook, new Map(events.map((event, index) => [event, given[index]])));
  }
  return answers;
}

function entryOf(code: PlannedHook["code"]): string | undefined {
  return code && "entry" in code ? code.entry : undefined;
}

/** A plugin that has answered already stands in the plan as a built-in that repeats the answer. */
async function carryOut(plan: EventPlan, answers: Answers, signal: AbortSignal): Promise<Judgement> {
  const standIns = new Map<string, (event: AgentEvent) => unknown>();
  const hooks = plan.hooks.map((planned, index): PlannedHook => {
    const known = answers.get(planned.hook);
    if (!planned.views?.every(({ event }) => known?.get(event))) return planned;
    standIns.set(String(index), (event) => {
      const { value, thrown } = known?.get(event) ?? {};
      if (thrown !== undefined) throw thrown;
      return value;
    });
    return { ...planned, hook: { ...planned.hook, runsInProcess: true }, code: { builtin: String(index) } };
  });
  const results = await runPlan({ ...plan, hooks }, plan.context, {
    loadBuiltin: async (name) => (standIns.has(name) ? { default: standIns.get(name) } : loadBuiltin(name)),
    signal: () => signal,
    firstTime: () => false,
    record: () => [],
  });
  const { decision, reason } = combineResults(results, [], plan.context);
  // Such a guard would hold every call, and take a process for each to do so.
  const isBroken = results.records.some((record) => "cause" in record && record.cause === "it did not start");
  if (isBroken) throw new HookcageError(reason);
  const { view = plan.call.views[0], hook } = results.verdicts.find((it) => it.decision === decision) ?? {};
  const failures = results.verdicts.flatMap(({ failure }) => failure ?? []);
  return { decision, reason, event: view?.event ?? plan.call.event, hook, failures };
}
