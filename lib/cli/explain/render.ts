import { count } from "../../base/text/count.ts";
import type { Action, ExplainedHook, ExplainedSource, Explanation } from "../../client/explanation.ts";
import type { Page } from "../output/old-page.ts";
import { describeLimits, describeSandbox } from "../output/sandbox.ts";
import { sourceHeading } from "../output/source.ts";
import type { Tone } from "../output/style.ts";

const ACTIONS: Readonly<Record<Action, readonly [Tone, string]>> = {
  run: ["good", "runs"],
  none: ["dim", "no match"],
  duplicate: ["dim", "duplicate"],
  skip: ["warning", "skipped"],
  hold: ["bad", "holds"],
};

export function renderExplanation(explanation: Explanation, page: Page): string {
  const { event, subjects, workspace, sources, hooks, holds, notices } = explanation;
  const subject = subjects?.some(Boolean) ? ` (${subjects.join(", ")})` : "";
  const held = holds.length > 0 || hooks.some(({ action }) => action === "hold");
  const unsaid = holds.filter((cause) => !sources.some(({ notice }) => notice === cause));
  const running = hooks.filter(({ action }) => action === "run").length;
  return [
    page.mention(`${event}${subject} in ${workspace}`, "", "bold"),
    ...notices.map((notice) => page.mention(notice, "  ", "warning")),
    ...sources.map((source) => `\n${renderSource(source, explanation, page)}`),
    page.heading(`${running === 0 ? "No hook runs" : `${count(running, "hook")} to run`} for this event.`),
    held ? page.say(page.style.bad("The call is held: the agent asks you first, or is blocked if it cannot ask.")) : "",
    ...unsaid.map((cause) => page.mention(`Cause: ${cause}`, "  ", "warning")),
  ].join("");
}

function renderSource(source: ExplainedSource, { hooks, workspace }: Explanation, page: Page): string {
  const { notice, problems } = source;
  const own = hooks.filter(({ path, scope }) => path === source.path && scope === source.scope);
  const elsewhere = (hook: ExplainedHook): number => Number(hook.mismatch === "event");
  return [
    sourceHeading(source, page),
    notice ? page.mention(notice, "  ", "warning") : "",
    ...own.toSorted((a, b) => elsewhere(a) - elsewhere(b)).map((hook) => renderHook(hook, notice, workspace, page)),
    ...problems.map(({ line, message, skipped }) =>
      page.note(page.style.warning(skipped ? "  malformed" : "  warning"), `Line ${line}: ${message}`),
    ),
  ].join("");
}

function renderHook(hook: ExplainedHook, notice: string | null, workspace: string, page: Page): string {
  const { action, label, line, reason, sandbox, handler, trust } = hook;
  const [tone, word] = ACTIONS[action];
  // The file's notice is just above, and need not be repeated for each hook.
  const why = reason === notice ? `It could match, but its file is ${trust}.` : reason;
  const kept = sandbox?.protected?.map((path) => path.replace(`${workspace}/`, "")) ?? [];
  return [
    page.quote(page.style[tone](`  ${word}`), label),
    page.note("", `Line ${line}: ${why}`, "dim"),
    sandbox ? page.note("    sandbox", describeSandbox(sandbox)) : "",
    kept.length > 0 ? page.note("    protected", kept.join(", ")) : "",
    sandbox ? page.note("    limits", describeLimits(handler)) : "",
  ].join("");
}
