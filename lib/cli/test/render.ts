import type { Page } from "../output/page.ts";
import { describeSandbox } from "../output/sandbox.ts";
import { dim, pad, paint } from "../output/text.ts";
import type { CaseResult, HookRun } from "./run-case.ts";

const MOST_OUTPUT_LINES = 20;
const INDENT = " ".repeat(8);

/** Prints a case's result, with the causes and each hook's run if it failed. `file` is the case file's short path. */
export function printResult({ name, line, failures, runs }: CaseResult, file: string, page: Page): void {
  const unmatched = runs.length === 0 && dim(" (no hook matched)");
  if (failures.length === 0) {
    page.line([name, unmatched], pad(paint("good", "  ok"), INDENT.length));
    return;
  }
  page.line([name, " ", dim(`(${file}:${line})`)], pad(paint("bad", "  FAIL"), INDENT.length));
  for (const failure of failures) page.line([failure, unmatched], INDENT);
  for (const run of runs) printRun(run, page);
}

function printRun(run: HookRun, page: Page): void {
  const { hook, outcome, exit_code: exitCode, sandbox, withheld, ignored, hints } = run;
  const detail = (label: string, ...lines: string[]): void => {
    for (const [index, line] of lines.entries()) page.line(line, [INDENT, "  ", pad(index === 0 && dim(label), 10)]);
  };
  page.line([paint("code", hook), `: ${outcome}`, exitCode !== null && `, exit ${exitCode}`], INDENT);
  detail("sandbox", describeSandbox(sandbox));
  if (withheld) detail("withheld", `${JSON.stringify(withheld)}, until you run: hookcage trust`);
  if (ignored.length > 0) detail("ignored", ignored.join(", "));
  detail("stdout", ...excerpt(run.stdout));
  detail("stderr", ...excerpt(run.stderr));
  for (const hint of hints) detail("hint", hint);
}

/** The first lines of a hook's output, without its colours. */
function excerpt(output: string): string[] {
  const text = Bun.stripANSI(output).trimEnd();
  const lines = text === "" ? [] : text.split(/\r?\n/);
  const more = lines.length > MOST_OUTPUT_LINES ? [`… and ${lines.length - MOST_OUTPUT_LINES} more lines`] : [];
  return [...lines.slice(0, MOST_OUTPUT_LINES), ...more];
}
