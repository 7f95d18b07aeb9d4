import type { AuditRecord } from "../../core/audit/record.ts";
import { replacementText } from "../../core/event/tool-output.ts";
import type { Resolution } from "../../core/event/verdict.ts";
import type { Expectation } from "./case-schema.ts";

/** Every way in which what happened is not what a case expects. */
export function judge(expected: Expectation, resolution: Resolution, records: readonly AuditRecord[]): string[] {
  // A guard that cannot run causes an ask or a block, which must not be mistaken for the guard's own verdict.
  // The tripwire's hold names no hook, and counts as an ordinary decision.
  const ran = new Set(records.flatMap((record) => (record.type === "hook.run" ? record.hook : [])));
  const notRun = records.flatMap((record) =>
    "cause" in record && record.hook !== null
      ? `${record.hook} ${ran.has(record.hook) ? "held the call" : "did not run"}: ${record.cause}`
      : [],
  );
  if (notRun.length > 0) return notRun;

  const { feedback, context, notices, updatedInput, updatedToolOutput } = resolution;
  // After a tool has run, a block reaches the model as feedback. To the hook's author it is still a block.
  const [decision, reason] = feedback ? ["block", feedback] : [resolution.decision, resolution.reason];
  const wanted = expected.decision ?? "continue";
  const sameInput = !expected.input || Bun.deepEquals(expected.input, updatedInput);
  return [
    ...crashes(expected, records),
    ...(decision === wanted ? [] : [`expected ${wanted}, got ${decision}${reason && `: ${show(reason)}`}`]),
    ...(decision === wanted ? textFailure("reason", expected.reason, reason) : []),
    ...textFailure("context", expected.context, context),
    ...textFailure(
      "output",
      expected.output,
      updatedToolOutput === undefined ? "" : replacementText(updatedToolOutput, undefined),
    ),
    ...textFailure("notice", expected.notice, notices.join("\n")),
    ...(sameInput ? [] : [`expected the input ${show(expected.input)}, got ${show(updatedInput) ?? "no rewrite"}`]),
  ];
}

function crashes({ fails }: Expectation, records: readonly AuditRecord[]): string[] {
  const found = records.flatMap((record) => {
    if (record.type !== "hook.run") return [];
    if (record.outcome === "timeout") return [`${record.hook} timed out`];
    return record.outcome === "error" ? [`${record.hook} failed`] : [];
  });
  if (!fails) return found;
  return found.length > 0 ? [] : ["expected a hook to fail, and none did"];
}

function textFailure(field: string, expected: string | undefined, actual: string): string[] {
  if (expected === undefined || (expected === "" ? actual === "" : actual.includes(expected))) return [];
  const wanted = expected === "" ? `no ${field}` : `the ${field} to contain ${show(expected)}`;
  return [`expected ${wanted}, got ${actual === "" ? "none" : show(actual)}`];
}

function show(value: unknown): string | undefined {
  return JSON.stringify(value);
}
