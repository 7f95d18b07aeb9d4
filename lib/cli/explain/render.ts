import { count } from "../../base/text/count.ts";
import type { ExplainedHook, ExplainedSource, Explanation } from "../../client/explanation.ts";
import type { Action } from "../../core/event/action.ts";
import type { Page } from "../output/page.ts";
import { describeLimits, describeSandbox } from "../output/sandbox.ts";
import { printSourceHeading } from "../output/source.ts";
import type { Text } from "../output/text.ts";
import { bold, dim, paint } from "../output/text.ts";

const ACTIONS: Readonly<Record<Action, Text>> = {
  run: paint("good", "runs"),
  none: paint("dim", "no match"),
  off: paint("dim", "off"),
  native: paint("warning", "unconfined"),
  duplicate: paint("dim", "duplicate"),
  skip: paint("warning", "skipped"),
  hold: paint("bad", "holds"),
};

export function printExplanation(explanation: Explanation, page: Page): void {
  const { event, subjects, workspace, worktrees, sources, hooks, holds, notices } = explanation;
  const subject = subjects?.some(Boolean) ? ` (${subjects.join(", ")})` : "";
  const held = holds.length > 0 || hooks.some(({ action }) => action === "hold");
  const unsaid = holds.filter((cause) => !sources.some(({ notice }) => notice === cause));
  const running = hooks.filter(({ action }) => action === "run").length;
  page.line(bold(`${event}${subject} in ${workspace}`));
  for (const worktree of worktrees) page.line(`Hooks also reach the worktree ${worktree}`, "  ");
  for (const notice of notices) page.line(paint("warning", notice), "  ");
  for (const source of sources) printSource(source, explanation, page);
  page.heading(`${running === 0 ? "No hook runs" : `${count(running, "hook")} to run`} for this event.`);
  if (held) page.line(paint("bad", "The call is held: the agent asks you first, or is blocked if it cannot ask."));
  for (const cause of unsaid) page.line(paint("warning", `Cause: ${cause}`), "  ");
}

function printSource(source: ExplainedSource, { hooks, workspace }: Explanation, page: Page): void {
  const { notice, problems } = source;
  const own = hooks.filter(({ path, scope }) => path === source.path && scope === source.scope);
  const elsewhere = (hook: ExplainedHook): number => Number(hook.mismatch === "event");
  page.line();
  printSourceHeading(source, page);
  for (const decision of source.decisions ?? []) page.line(decision, "  ");
  if (notice) page.line(paint("warning", notice), "  ");
  for (const hook of own.toSorted((a, b) => elsewhere(a) - elsewhere(b))) printHook(hook, notice, workspace, page);
  for (const { line, message, skipped } of problems) {
    page.note(paint("warning", skipped ? "  malformed" : "  warning"), `Line ${line}: ${message}`);
  }
}

function printHook(hook: ExplainedHook, notice: string | null, workspace: string, page: Page): void {
  const { action, label, line, reason, sandbox, handler, trust } = hook;
  // The file's notice is just above, and need not be repeated for each hook.
  const why = reason === notice ? `It could match, but its file is ${trust}.` : reason;
  page.quote(["  ", ACTIONS[action]], label);
  page.note("", dim(`Line ${line}: ${why}`));
  if (!sandbox) return;
  const kept = sandbox.protected?.map((path) => path.replace(`${workspace}/`, "")) ?? [];
  page.note("    sandbox", describeSandbox(sandbox));
  if (kept.length > 0) page.note("    protected", kept.join(", "));
  page.note("    limits", describeLimits(handler));
}
