import type { Captured } from "../../base/process/result.ts";
import { JSON_LIMIT, type RunResult, STREAM_LIMIT } from "../../base/process/result.ts";
import { clip } from "../../base/text/inert.ts";
import { type Handler, labelOf, timeoutOf } from "../config/handler.ts";
import type { AgentEvent } from "../event/event.ts";
import { guardsToolCall, rulesFor } from "../event/events.ts";
import { parseObject } from "../event/exact-json.ts";
import type { Abilities, Decision, RunVerdict } from "../event/verdict.ts";
import { carry } from "./carry.ts";
import { findBuriedObjection, type HookOutput, readHookOutput } from "./hook-output.ts";

const CONTEXT_LIMIT = 8 << 10;
const QUOTED_STDERR_LIMIT = 2 << 10;

export interface InterpretOptions {
  readonly event: AgentEvent;
  readonly handler: Handler;
  /** Whether the hook's approval or rewrite of this call counts. */
  readonly mayApprove?: boolean;
  /** Set when exit code 2 came from an interpreter whose script is missing, and so is not a block. */
  readonly lacksScript?: boolean;
  readonly abilities: Abilities;
}

/** Turns how a hook ended into a verdict. Commands and plugins are judged alike. */
export function interpret(result: RunResult, options: InterpretOptions): RunVerdict {
  const { handler, abilities } = options;
  const event = options.event.hook_event_name;
  const label = labelOf(handler);
  // A plugin's returned verdict takes the place of stdout, so that its logging cannot corrupt it.
  const answer = withoutAsyncLine(result.returned ?? result.stdout);
  const text = answer.text.trim();
  const json = text.startsWith("{") ? parseObject(answer.json) : undefined;
  const buried = json ? undefined : findBuriedObjection(answer.json);
  // A buried verdict counts only before a tool call. At other events it may be an example in text given as context.
  const output = json ? readHookOutput(json) : guardsToolCall(event) ? buried : undefined;
  const stderr = result.stderr.text.trim();

  // Before a tool call, a denial that cannot be parsed is reported as a failure, wherever it is in the output.
  const meansJson = text.startsWith("{") || (guardsToolCall(event) && /"(deny|block)"/.test(answer.json));
  const failure = failureOf(result, handler, output, meansJson && !output);
  const { decision, updatedInput, ...refused } = decide(result, output, failure !== undefined, options);
  const plainContext = !output && !failure && rulesFor(event).stdoutIsContext ? text : "";
  const { context: fullContext, dropped, ...carried } = carry(output, plainContext, options);
  const context = clip(fullContext, CONTEXT_LIMIT);
  const ignored = [...refused.ignored, ...dropped];
  const notices = output?.message ? [clip(output.message, STREAM_LIMIT)] : [];
  if (context !== fullContext) notices.push(`Hook ${label} gave more than 8 KiB of context; the rest was dropped.`);
  const said = { ...carried, context, message: output?.message, ignored };
  if (buried && !output && abilities.block !== "none") {
    notices.push(`Hook ${label} printed a verdict among other output, so it does not count. Log to standard error.`);
  }

  if (failure && decision !== "block") {
    const report = `Hook ${label} ${failure}${stderr ? `: ${clip(stderr, QUOTED_STDERR_LIMIT)}` : "."}`;
    // JSON too long to read may well be a denial, and must not pass as a success.
    const unread = meansJson && !answer.jsonIsWhole && guardsToolCall(event);
    const blocks = (handler.onFailure === "block" || unread) && abilities.block !== "resume";
    const outcome = result.timedOut ? "timeout" : "error";
    if (blocks) return { ...said, decision: "block", reason: report, outcome, failure: report, notices };
    const reason = decision === "ask" ? clip(output?.reason ?? report, STREAM_LIMIT) : undefined;
    return { ...said, decision, reason, outcome, failure: report, notices: [...notices, report] };
  }

  const stated = result.exitCode === 2 && !output?.block ? stderr || output?.reason : (output?.reason ?? stderr);
  const fallback = { block: `Blocked by hook ${label}`, ask: `Hook ${label} wants a person to confirm this.` };
  const reason =
    decision === "block" || decision === "ask"
      ? stated || fallback[decision]
      : decision === "allow"
        ? output?.reason
        : "";
  return {
    decision,
    reason: clip(reason ?? "", STREAM_LIMIT),
    endTurn: output?.endTurn,
    ...said,
    notices,
    updatedInput,
    outcome: decision,
  };
}

/** Claude Code stops waiting for a hook that first prints `{"async": true}`. We wait, and read the answer after that. */
function withoutAsyncLine(output: Captured): Captured {
  const line = /^\s*\{\s*"async"\s*:\s*true\s*(,\s*"asyncTimeout"\s*:\s*\d+\s*)?\}\s*(?=\{)/;
  return { ...output, text: output.text.replace(line, ""), json: output.json.replace(line, "") };
}

function failureOf(
  result: RunResult,
  handler: Handler,
  output: HookOutput | undefined,
  brokenJson: boolean,
): string | undefined {
  if (result.timedOut) return `timed out after ${Math.min(timeoutOf(handler), Math.round(result.durationMs) / 1000)} s`;
  if (result.exitCode === null) return `was ended by ${result.signal}`;
  if (result.exitCode !== 0) return `failed with exit code ${result.exitCode}`;
  if (!(result.returned ?? result.stdout).jsonIsWhole && brokenJson)
    return `printed more than ${JSON_LIMIT >> 20} MiB of JSON`;
  if (brokenJson) return "printed broken JSON";
  if (output?.unknownDecision) return `gave the unknown decision "${clip(output.unknownDecision, 40)}"`;
  return undefined;
}

function decide(
  result: RunResult,
  output: HookOutput | undefined,
  failed: boolean,
  options: InterpretOptions,
): Pick<RunVerdict, "decision" | "ignored" | "updatedInput"> {
  const { abilities, lacksScript } = options;
  const mayApprove = options.mayApprove === true && abilities.approve && !failed;
  const mayAsk = abilities.ask !== "ignore";
  const ignored = [...(output?.unsupported ?? [])];
  if (output?.allow && !mayApprove) ignored.push("allow");
  if (output?.updatedInput && !mayApprove) ignored.push("updatedInput");
  if (output?.ask && !mayAsk) ignored.push("ask");

  let decision: Decision = "continue";
  if ((result.exitCode === 2 && !lacksScript) || output?.block) decision = "block";
  else if (output?.ask && mayAsk) decision = "ask";
  else if (output?.allow && mayApprove) decision = "allow";
  return { decision, ignored, updatedInput: mayApprove ? output?.updatedInput : undefined };
}
