import { count } from "../../base/text/count.ts";
import { visible } from "../../base/text/visible.ts";
import { snippet } from "../../core/config/diagnostic.ts";
import { DEFAULT_TIMEOUT_SECONDS, labelOf } from "../../core/config/handler.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { TARGETS } from "../../core/hosts/targets.ts";
import { renderDiff } from "../output/diff.ts";
import { wrap } from "../output/layout.ts";
import { style } from "../output/style.ts";
import type { Step } from "./next-steps.ts";
import type { Move, Plan } from "./plan.ts";
import type { Transfer } from "./transfer.ts";

/** Gives the short spelling of a path, safe to print. */
export type ShowPath = (path: string) => string;

export function renderTransfer(transfer: Transfer, show: ShowPath): string {
  const { file, into, text, remainder, moves, duplicates } = transfer;
  const diff = (path: string, before: string, after: string): string =>
    before === after ? "" : `\n  ${style.bold(show(path))}\n${renderDiff(before, after, { indent: "  " })}`;
  return [
    wrap(style.bold(`${show(file.path)}: ${count(moves.length, "hook")} to move into ${show(into.file.path)}`)),
    diff(file.path, file.text, remainder),
    diff(into.file.path, into.file.text, text),
    "\n",
    ...moves.map((move) => renderMove(move, duplicates.has(move))),
    renderStays(transfer),
    ...remarksOn(transfer).map((remark) => labelled("note", remark, "  ")),
  ].join("");
}

export function renderStays({ stays }: Plan): string {
  return stays.map(({ line, reason }) => labelled("stays", `line ${line}: ${reason}`, "  ")).join("");
}

function renderMove({ event, matcher, handler, grants, reasons, cautions }: Move, duplicate: boolean): string {
  const title = wrap(`${style.code(visible(`${event} ${matcher}`.trim()))}  ${visible(labelOf(handler))}`, {
    indent: "  ",
    hanging: "      ",
  });
  if (duplicate) return title + labelled("note", "The hook file has it already, so it is not added again.");
  const granted = reasons.length > 0 ? labelled("grant", `${snippet(grants)}, because ${reasons.join("; ")}`) : "";
  return title + granted + cautions.map((caution) => labelled("warning", caution)).join("");
}

function remarksOn({ target, origin, moves }: Plan): string[] {
  const untimed = moves.filter(({ handler }) => handler.timeout === undefined).length;
  const remarks: string[] = [];
  if (untimed > 0 && (target === TARGETS.claude || target === TARGETS.codex)) {
    remarks.push(
      `The default timeout is ${DEFAULT_TIMEOUT_SECONDS} s, not 600 s, which affects ${count(untimed, "hook")} with no "timeout".`,
    );
  }
  if (!SCOPES[origin.scope].inRepository) return remarks;
  const sharing = origin.path.endsWith(".local.json")
    ? "These hooks were yours alone, and the repository's hook file is usually committed."
    : "Once this is committed, others get these hooks only if they use hookcage too.";
  return [...remarks, sharing];
}

function labelled(label: string, text: string, indent = "    "): string {
  const paint = label === "note" || label === "stays" ? style.dim : style.warning;
  return wrap(visible(text), { indent: `${indent}${paint(`${label}:`)} ` });
}

export function renderSteps(steps: readonly Step[], dryRun: boolean): string {
  if (steps.length === 0) return "";
  const heading = dryRun
    ? "After importing, hooks will not run until you do this:"
    : "Imported hooks are NOT running until you do this:";
  const item = ({ cause, action }: Step, index: number): string =>
    wrap(visible(cause), { indent: `  ${index + 1}. ` }) + wrap(style.code(visible(action)), { indent: "     " });
  return `\n${style.bad(style.bold(heading))}\n${steps.map(item).join("")}`;
}
