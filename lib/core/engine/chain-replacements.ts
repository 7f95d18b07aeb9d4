import { isRecord } from "../../base/json.ts";
import type { AgentEvent, EventView } from "../event/event.ts";
import { withOneText } from "../event/tool-output.ts";
import type { Verdict } from "../event/verdict.ts";

const RESULT_FIELDS = ["tool_response", "tool_result", "toolResult", "tool_output"];

/** One run of a hook that gave a replacement for the tool's result, or that masks secrets and found none. */
export interface Replacer {
  readonly view: EventView;
  readonly replacement: unknown;
  readonly masksSecrets: boolean;
  readonly runAgain: (view: EventView) => Promise<Verdict>;
}

/**
 * Hooks run in parallel, so each replaced the original result and would undo what the others masked. So all but the
 * first run again in turn, each on the result so far. The last verdict holds the final result.
 */
export async function chainReplacements(replacers: readonly Replacer[]): Promise<Verdict[]> {
  // Masking hooks run first, before another hook cuts off what identifies a secret, and last, in case one adds any.
  const masks = replacers.filter(({ masksSecrets }) => masksSecrets);
  const others = replacers.filter(({ masksSecrets }) => !masksSecrets);
  const [first, ...later] = [
    ...masks.filter(({ replacement }) => replacement !== undefined),
    ...others,
    ...(others.length > 0 ? masks : []),
  ];
  const verdicts: Verdict[] = [];
  let result = withOneText(first?.replacement, first?.view.event.tool_response);
  for (const { view, replacement, runAgain } of later) {
    if (Bun.deepEquals(replacement, result)) continue;
    const verdict = await runAgain({ ...view, event: withResult(view.event, result) });
    // If the second run fails, withhold the result: no version of it has been masked by every hook.
    const failed = verdict.failure !== undefined && verdict.updatedToolOutput === undefined;
    if (failed) result = blanked(result);
    else if (verdict.updatedToolOutput !== undefined) result = withOneText(verdict.updatedToolOutput, result);
    verdicts.push(verdict);
  }
  return [...verdicts, { decision: "continue", updatedToolOutput: result }];
}

/** Replaces the result under every name that hosts use for it, so that no field still holds the original. */
function withResult(event: AgentEvent, result: unknown): AgentEvent {
  const replaced = (fields: object): object => ({
    ...fields,
    ...Object.fromEntries(RESULT_FIELDS.flatMap((name) => (name in fields ? [[name, result]] : []))),
  });
  return {
    ...event,
    ...replaced(event),
    tool_response: result,
    ...(isRecord(event.host) && { host: replaced(event.host) }),
  };
}

/** Blanks every string except `type` fields, so that the result keeps its shape. */
function blanked(result: unknown): unknown {
  const withheld = "[withheld by hookcage: a hook that replaces this result failed]";
  return JSON.parse(
    JSON.stringify(result, (name, value) => (typeof value === "string" && value && name !== "type" ? withheld : value)),
  );
}
