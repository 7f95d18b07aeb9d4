import { inert } from "../../base/text/inert.ts";
import { visible } from "../../base/text/visible.ts";
import { wrap } from "../output/layout.ts";
import { describeSandbox } from "../output/sandbox.ts";
import { style } from "../output/style.ts";
import type { CaseResult, HookRun } from "./run-case.ts";

const MOST_OUTPUT_LINES = 20;
const INDENT = " ".repeat(8);

/** One line for a case that passed. For one that failed, also why, and how each hook ran. `file` is its short path. */
export function renderResult({ name, line, failures, runs }: CaseResult, file: string): string {
  const remark = runs.length === 0 ? style.dim(" (no hook matched)") : "";
  if (failures.length === 0) return `  ${style.good("ok")}    ${visible(name)}${remark}\n`;
  return [
    `  ${style.bad("FAIL")}  ${visible(name)} ${style.dim(`(${visible(file)}:${line})`)}\n`,
    ...failures.map((failure) => wrap(visible(failure) + remark, { indent: INDENT })),
    ...runs.map(renderRun),
  ].join("");
}

function renderRun(run: HookRun): string {
  const { hook, outcome, exit_code: exitCode, sandbox, withheld, ignored, hints } = run;
  const details: (readonly [string, string])[] = [
    ["sandbox", visible(describeSandbox(sandbox))],
    ["withheld", withheld ? `${visible(JSON.stringify(withheld))}, until you run: hookcage trust` : ""],
    ["ignored", ignored.join(", ")],
    ["stdout", excerpt(run.stdout)],
    ["stderr", excerpt(run.stderr)],
    ...hints.map((hint) => ["hint", visible(hint)] as const),
  ];
  return [
    `${INDENT}${style.code(visible(hook))}: ${outcome}${exitCode === null ? "" : `, exit ${exitCode}`}\n`,
    ...details
      .filter(([, text]) => text !== "")
      .map(([label, text]) => wrap(text, { indent: `${INDENT}  ${style.dim(label.padEnd(10))}` })),
  ].join("");
}

function excerpt(output: string): string {
  const lines = inert(output).trimEnd().split("\n");
  const more = lines.length > MOST_OUTPUT_LINES ? [`… and ${lines.length - MOST_OUTPUT_LINES} more lines`] : [];
  return [...lines.slice(0, MOST_OUTPUT_LINES), ...more].join("\n");
}
