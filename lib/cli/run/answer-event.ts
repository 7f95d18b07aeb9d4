import { loadBuiltin } from "../../../plugins/index.ts";
import { HookcageError, messageOf, UsageError } from "../../base/errors.ts";
import { abortOnTermination } from "../../base/process/termination.ts";
import type { Environment } from "../../base/system/environment.ts";
import { readStdin } from "../../base/system/streams.ts";
import { dispatch, type Outcome } from "../../core/engine/dispatch.ts";
import { guardsToolCall, isKnownEvent } from "../../core/event/events.ts";
import { EVENT_LIMIT } from "../../core/event/limit.ts";
import { parsePayload } from "../../core/event/parse.ts";
import { NO_OPINION } from "../../core/event/verdict.ts";
import { callerOf } from "../../core/hosts/caller.ts";
import { claude } from "../../core/hosts/claude/adapter.ts";
import { hostNamed, NAMEABLE_HOSTS } from "../../core/hosts/index.ts";
import { noticesWithFeedback } from "../../core/hosts/plain/adapter.ts";
import type { Call, Host, HostReply } from "../../core/hosts/protocol/host.ts";
import { type Arguments, type Command, valueOption } from "../common/command.ts";
import { SESSION_OPTIONS, sessionOptionsFrom } from "../common/session-options.ts";

/** Just over the longest timeout of a hook. */
const DEFAULT_DEADLINE_SECONDS = 610;

export const RUN_OPTIONS: Command["options"] = {
  host: { value: "NAME", choices: Object.keys(NAMEABLE_HOSTS), summary: "The agent that is calling" },
  event: { value: "EVENT", summary: "The event, for input that does not name it or cannot be read" },
  json: { summary: "Print the decision, notices and audit records as JSON" },
  "project-dir": { value: "FOLDER", summary: "Where the agent was started, if the host does not say" },
  deadline: {
    value: "SECONDS",
    summary: `Stop all hooks and answer after this long (default ${DEFAULT_DEADLINE_SECONDS})`,
  },
  managed: { summary: "Also run the hooks in Claude Code's own settings files" },
  bridge: {
    value: "RECORDS",
    host: claude.name,
    summary: "Set by the bridge: also run the hooks that it has taken over",
  },
  "in-place": {
    host: claude.name,
    summary: "Set by the bridge: answer it, and run your hooks in Claude Code's settings too",
  },
  ...SESSION_OPTIONS,
};

/** Where an event comes from, and what decides on it. */
export interface EventSource {
  readonly readEvent: () => Buffer;
  readonly environment: Environment;
  readonly decide: typeof dispatch;
  /** Gives a signal that aborts at the deadline, or when the caller is told to terminate. */
  readonly abortSignal: (deadlineSeconds: number) => AbortSignal;
}

/** An event on this process's standard input. */
export const OWN_EVENT: EventSource = {
  readEvent: () => readStdin(EVENT_LIMIT),
  environment: process.env,
  decide: dispatch,
  abortSignal: abortOnTermination,
};

export function deadlineOf(args: Arguments): number {
  const deadline = Number(valueOption(args, "deadline") ?? DEFAULT_DEADLINE_SECONDS);
  if (!(deadline > 0 && deadline <= 86_400)) throw new UsageError("--deadline must be a number of seconds above 0");
  return deadline;
}

/** Reads an event, has it decided, and gives the answer in the host's protocol. */
export async function answerEvent(args: Arguments, source: EventSource): Promise<HostReply> {
  const { outcome, host, event, call } = await handleEvent(args, deadlineOf(args), source);
  return args.options.json ? answerInJson(outcome) : host.answer(outcome, event, call);
}

function answerInJson(outcome: Outcome): HostReply {
  const { decision, reason, context, endTurn, feedback, updatedInput, updatedToolOutput, fields, records } = outcome;
  const runs = records.filter(({ type }) => type === "hook.run");
  const notRun = records.filter(({ type }) => type !== "hook.run");
  const notices = noticesWithFeedback(outcome);
  const answer = {
    decision,
    reason,
    context,
    notices,
    runs,
    notRun,
    feedback,
    endTurn,
    updatedInput,
    updatedToolOutput,
    fields,
  };
  const exitCode = decision === "block" || decision === "ask" ? 2 : 0;
  return { exitCode, stdout: `${JSON.stringify(answer)}\n`, stderr: "" };
}

interface Handled {
  readonly outcome: Outcome;
  /** The host that really called, which is not always the one named. */
  readonly host: Host;
  readonly event: string;
  readonly call: Call | undefined;
}

/** Turns any error into an outcome, so that the host always gets an answer. An unchecked tool call is blocked. */
async function handleEvent(args: Arguments, deadline: number, source: EventSource): Promise<Handled> {
  const inPlace = args.options["in-place"] === true;
  const named = inPlace
    ? (await import("../../core/hosts/claude/in-place.ts")).claudeInPlace
    : hostNamed(valueOption(args, "host"));
  const registered = valueOption(args, "event");
  let host = named;
  let event = registered === undefined ? "PreToolUse" : host.eventName(registered);
  let call: Call | undefined;
  let signal: AbortSignal | undefined;
  try {
    const payload = parsePayload(source.readEvent());
    host = callerOf(named, payload, source.environment);
    const sent = host.normalise(payload, registered);
    // An agent that we do not know may have its own name for the event, which no guard would match.
    if (registered !== undefined && guardsToolCall(event) && !isKnownEvent(sent.event.hook_event_name))
      throw new HookcageError(`it is not the ${registered} of an agent that hookcage knows`);
    call = sent;
    event = call.event.hook_event_name;
    if (host !== named && host.runsHooksOf) {
      const { hasOwnRegistration } = await import("../install/own-registration.ts");
      const silence = { ...NO_OPINION, records: [] };
      if (hasOwnRegistration(host.name, event, source.environment)) return { outcome: silence, host, event, call };
    }
    const outcome = await source.decide(call, {
      host,
      environment: source.environment,
      cwd: process.cwd(),
      projectFolder: valueOption(args, "project-dir"),
      managed: args.options.managed === true,
      bridge: valueOption(args, "bridge"),
      inPlace,
      ...sessionOptionsFrom(args),
      loadBuiltin,
      deadlineSeconds: deadline,
      signal: () => (signal ??= source.abortSignal(deadline)),
    });
    return { outcome, host, event, call };
  } catch (error) {
    const problem = call
      ? `Cannot run the hooks: ${messageOf(error)}. Run: hookcage doctor`
      : `Cannot read the event: ${messageOf(error)}. Run: hookcage run --help`;
    const { combine } = await import("../../core/event/combine.ts");
    const verdict = guardsToolCall(event)
      ? ({ decision: "block", reason: `hookcage: ${problem}` } as const)
      : ({ decision: "continue", notices: [problem] } as const);
    return { outcome: { ...combine([verdict], host.abilities(event)), records: [] }, host, event, call };
  }
}
