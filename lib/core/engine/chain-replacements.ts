import type { EventView } from "../event/event.ts";
import type { Verdict } from "../event/verdict.ts";

/** One run of a hook that gave a replacement for the tool's result. */
export interface Replacer {
  readonly view: EventView;
  readonly replacement: unknown;
  readonly runAgain: (view: EventView) => Promise<Verdict>;
}

/**
 * Hooks run side by side, so each replaced the original and would undo what the others masked. All but the first
 * therefore run again, each on the result so far. The last verdict holds the final one.
 */
export async function chainReplacements([first, ...later]: readonly Replacer[]): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  let result = first?.replacement;
  for (const { view, replacement, runAgain } of later) {
    if (Bun.deepEquals(replacement, result)) continue;
    const verdict = await runAgain({ ...view, event: { ...view.event, tool_response: result } });
    // With no second answer, its first may hold what the others masked, and theirs what it masked.
    const failed = verdict.failure !== undefined && verdict.updatedToolOutput === undefined;
    result = failed ? blanked(result) : (verdict.updatedToolOutput ?? result);
    verdicts.push(verdict);
  }
  return [...verdicts, { decision: "continue", updatedToolOutput: result }];
}

/** Keeps the shape, and the fields that say which shape it is. */
function blanked(result: unknown): unknown {
  const withheld = "[withheld by hookcage: a hook that replaces this result failed]";
  return JSON.parse(
    JSON.stringify(result, (name, value) => (typeof value === "string" && value && name !== "type" ? withheld : value)),
  );
}
