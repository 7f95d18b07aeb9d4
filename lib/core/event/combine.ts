import { inert } from "../../base/text/inert.ts";
import { type Abilities, type Decision, NO_OPINION, type Resolution, type Verdict } from "./verdict.ts";

/** Combines verdicts, given in file order: a block beats an ask, and an ask beats an approval. */
export function combine(verdicts: readonly Verdict[], abilities: Abilities): Resolution {
  const reasonsFor = (...decisions: Decision[]): string =>
    joined(verdicts.map(({ decision, reason }) => (decisions.includes(decision) ? inert(reason ?? "") : "")));
  const has = (wanted: Decision): boolean => verdicts.some(({ decision }) => decision === wanted);

  const quiet: Resolution = {
    ...NO_OPINION,
    context: joined(verdicts.map(({ context }) => context ?? "")),
    notices: [...new Set(verdicts.flatMap(({ notices = [] }) => notices.map(inert)))],
    updatedToolOutput: verdicts.findLast((verdict) => verdict.updatedToolOutput !== undefined)?.updatedToolOutput,
    fields: joinedFields(verdicts),
  };

  if (has("block") || (has("ask") && abilities.ask !== "prompt")) {
    const reason = has("block") ? reasonsFor("block") : reasonsFor("ask");
    const wantsEnd = verdicts.some(({ endTurn }) => endTurn);
    const endTurn = wantsEnd && abilities.endTurn;
    // At a stop, a block keeps the agent going, which is the opposite of ending its turn.
    if (abilities.block === "resume" && wantsEnd) return { ...quiet, context: "", notices: [...quiet.notices, reason] };
    if (endTurn || abilities.block === "prevent" || abilities.block === "resume") {
      return { ...quiet, decision: "block", reason, endTurn };
    }
    if (abilities.block === "feedback") return { ...quiet, feedback: reason };
    return { ...quiet, notices: [...quiet.notices, reason] };
  }

  const updatedInput = verdicts.findLast((verdict) => verdict.updatedInput)?.updatedInput;
  if (has("ask")) return { ...quiet, decision: "ask", reason: reasonsFor("ask"), updatedInput };
  if (has("allow")) return { ...quiet, decision: "allow", reason: reasonsFor("allow"), updatedInput };
  return { ...quiet, updatedInput };
}

function joined(texts: readonly string[]): string {
  return [...new Set(texts)].filter((text) => text !== "").join("\n");
}

/** Merges the verdicts' fields. Lists are joined, and for any other value the first in file order wins. */
function joinedFields(verdicts: readonly Verdict[]): Resolution["fields"] {
  const all: Record<string, unknown> = {};
  for (const [name, value] of verdicts.flatMap(({ fields = {} }) => Object.entries(fields))) {
    const before = all[name];
    all[name] = Array.isArray(before) ? [...new Set(before.concat(value))] : (before ?? value);
  }
  return Object.keys(all).length > 0 ? all : undefined;
}
