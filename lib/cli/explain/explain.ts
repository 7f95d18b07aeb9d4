import { messageOf } from "../../base/errors.ts";
import type { ExplainedHook, ExplainedSource, Explanation } from "../../client/explanation.ts";
import { isGuard, labelOf } from "../../core/config/handler.ts";
import { type Mismatch, mismatchOf, testedValues } from "../../core/config/hook-match.ts";
import type { Source } from "../../core/config/sources.ts";
import { type Candidate, type Contribution, contributionOf } from "../../core/engine/candidates.ts";
import { type DispatchOptions, sceneOf } from "../../core/engine/dispatch.ts";
import type { JobContext } from "../../core/engine/job.ts";
import { pluginCode } from "../../core/engine/plugin-code.ts";
import { select } from "../../core/engine/select.ts";
import { guardsToolCall, isKnownEvent } from "../../core/event/events.ts";
import { whyNoHooks } from "../../core/event/session-kind.ts";
import { INSTALLABLE } from "../../core/hosts/profiles.ts";
import type { Call, Host } from "../../core/hosts/protocol/host.ts";
import { planSandbox } from "../../core/sandbox/preview.ts";
import { tripwire } from "../../core/tripwire/tripwire.ts";
import { assessTrust } from "../../core/trust/assess.ts";
import { stateOf } from "../trust/review.ts";
import { unknownEvent, whyMatched, whyNotMatched } from "./reasons.ts";

type Fate = Pick<ExplainedHook, "matched" | "mismatch" | "action" | "reason" | "sandbox">;

interface Question {
  readonly call: Call;
  readonly context: JobContext;
  readonly subjects: readonly string[] | null;
  /** The candidates that a run would select. */
  readonly selected: ReadonlySet<Candidate>;
}

/** Works out what `dispatch` would do with a call, through the same stages. It runs nothing and writes nothing. */
export async function explain(call: Call, options: DispatchOptions): Promise<Explanation> {
  const { session, sources, context } = sceneOf(call, options, true);
  const { locations } = context;
  const event = call.event.hook_event_name;
  const barred = whyNoHooks(options);
  const files = sources.map((source) => {
    const lastDigest = session.versionOf(source.name)?.digest;
    const trust = source.scope === "repo" ? assessTrust(source, locations, lastDigest) : undefined;
    const contribution = contributionOf(source, trust, options.host.dropsChangedHooks);
    return { source, state: stateOf(source, trust), ...(barred ? allSkipped(contribution, barred) : contribution) };
  });

  const due = files.flatMap(({ candidates }) => candidates).filter(({ hook }) => hook.event === event);
  const selected = new Set((await select(due, call.views, locations)).map(({ candidate }) => candidate));
  const tested = call.views.map(testedValues).filter((values) => values !== undefined);
  const subjects = tested.length > 0 ? [...new Set(tested.flat())] : null;

  const hooks: ExplainedHook[] = [];
  for (const { candidates, state } of files) {
    for (const candidate of candidates) {
      const { hook, scope, path } = candidate;
      const fate = await fateOf(candidate, { call, context, subjects, selected });
      hooks.push({ scope, path, ...hook, label: labelOf(hook.handler), trust: state, ...fate });
    }
  }
  const tripped = barred ? undefined : await tripwire(call, locations, options.environment);
  const unreadable = guardsToolCall(event) ? files.flatMap(({ holdsAll }) => holdsAll ?? []) : [];
  return {
    workspace: locations.workspace,
    host: context.host,
    event,
    subjects,
    sources: files.map(({ source, state, notice }) => explainSource(source, state, notice)),
    hooks,
    holds: tripped ? [tripped, ...unreadable] : unreadable,
    notices: [...locations.notices, ...noticesAbout(event, options.host)],
  };
}

function allSkipped({ candidates }: Contribution, cause: string): Contribution {
  return { candidates: candidates.map((candidate) => ({ ...candidate, standing: { kind: "skip", cause } })) };
}

function noticesAbout(event: string, host: Host): string[] {
  if (!isKnownEvent(event)) return [unknownEvent(event)];
  const target = INSTALLABLE.find(({ name }) => name === host.name);
  if (!target || target.registration.events.some((native) => host.eventName(native) === event)) return [];
  return [`${target.title} sends hookcage no ${event} event, so these hooks never run there.`];
}

function explainSource(source: Source, state: ExplainedSource["state"], notice: string | undefined): ExplainedSource {
  const problems = source.file.problems.map(({ line, column, message, skipped }) => ({
    line,
    column,
    message,
    skipped,
  }));
  return { scope: source.scope, path: source.path, state, notice: notice ?? null, problems };
}

async function fateOf(candidate: Candidate, question: Question): Promise<Fate> {
  const { hook, scope, standing } = candidate;
  const { call, context, subjects, selected } = question;
  const mismatch = await nearestMiss(candidate, question);
  if (mismatch) {
    return { matched: false, mismatch, action: "none", reason: whyNotMatched(hook, mismatch, subjects), sandbox: null };
  }
  const matched = { matched: true, mismatch: null, sandbox: null };
  if (standing.kind !== "run") return { ...matched, action: standing.kind, reason: standing.cause };
  if (!selected.has(candidate)) return { ...matched, action: "duplicate", reason: "An identical hook runs already." };
  try {
    const { handler } = hook;
    if (handler.type === "plugin") await pluginCode(handler, candidate, context.locations);
    const sandbox = await planSandbox({ ...context, handler, scope, event: call.event });
    return { ...matched, action: "run", reason: whyMatched(hook, subjects), sandbox };
  } catch (error) {
    return { ...matched, action: isGuard(hook) ? "hold" : "skip", reason: `It cannot run: ${messageOf(error)}.` };
  }
}

/** The last test that any view of the call got to, unless one passes them all. */
async function nearestMiss(candidate: Candidate, { call, context }: Question): Promise<Mismatch | undefined> {
  const { hook } = candidate;
  if (hook.event !== call.event.hook_event_name) return "event";
  // Asked first, because it knows not to evaluate a pattern that nobody approved.
  if ((await select([candidate], call.views, context.locations)).length > 0) return undefined;
  const misses = await Promise.all(call.views.map((view) => mismatchOf(hook, view, context.locations)));
  return misses.includes("if") ? "if" : "matcher";
}
