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
 * Hooks run side by side, so each replaced the original and would undo what the others masked. All but the first
 * therefore run again, each on the result so far. The last verdict holds the final one.
 */
export async function chainReplacements(replacers: readonly Replacer[]): Promise<Verdict[]> {
  // Another hook may cut off what gives a secret away, or bring one back from elsewhere.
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
    // With no second answer, its first may hold what the others masked, and theirs what it masked.
    const failed = verdict.failure !== undefined && verdict.updatedToolOutput === undefined;
    if (failed) result = blanked(result);
    else if (verdict.updatedToolOutput !== undefined) result = withOneText(verdict.updatedToolOutput, result);
    verdicts.push(verdict);
  }
  return [...verdicts, { decision: "continue", updatedToolOutput: result }];
}

/** Hosts have their own names for the result, and none of those may still hold the original. */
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

/** Keeps the shape, and the fields that say which shape it is. */
function blanked(result: unknown): unknown {
  const withheld = "[withheld by hookcage: a hook that replaces this result failed]";
  return JSON.parse(
    JSON.stringify(result, (name, value) => (typeof value === "string" && value && name !== "type" ? withheld : value)),
  );
}
