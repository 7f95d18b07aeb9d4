import { count } from "../../base/text/count.ts";
import type { Page } from "../output/page.ts";
import { describeSandbox } from "../output/sandbox.ts";
import { dim, pad, paint, type Text } from "../output/text.ts";
import type { CaseResult, HookRun } from "./run-case.ts";
import type { UnitResult } from "./unit-tests.ts";

const MOST_OUTPUT_LINES = 20;
const INDENT = " ".repeat(8);

/**
 * Prints a case's result, with the causes and each hook's run if it failed. `file` is the case file's short path.
 * With `debug`, every run is shown, with all its output.
 */
export function printResult({ name, line, failures, runs }: CaseResult, file: string, page: Page, debug = false): void {
  const unmatched = runs.length === 0 && dim(" (no hook matched)");
  const failed = failures.length > 0;
  page.line([name, failed ? [" ", dim(`(${file}:${line})`)] : unmatched], mark(failed));
  for (const failure of failures) page.line([failure, unmatched], INDENT);
  if (failed || debug)
    for (const run of runs) printRun(run, page, debug ? Number.POSITIVE_INFINITY : MOST_OUTPUT_LINES);
  for (const warning of new Set(runs.flatMap(({ warnings }) => warnings))) page.line(paint("warning", warning), INDENT);
}

export function printUnitResult({ passed, failed, output }: UnitResult, page: Page, debug: boolean): void {
  page.line(`${failed > 0 ? `${failed} of ` : ""}${count(passed + failed, "unit test")}`, mark(failed > 0));
  if (failed > 0 || debug) for (const line of excerpt(output, Number.POSITIVE_INFINITY)) page.code([INDENT, line]);
}

function mark(failed: boolean): Text {
  return pad(failed ? paint("bad", "  FAIL") : paint("good", "  ok"), INDENT.length);
}

function printRun(run: HookRun, page: Page, most: number): void {
  const { hook, outcome, exit_code: exitCode, sandbox, withheld, ignored, hints } = run;
  const detail = (label: string, ...lines: string[]): void => {
    for (const [index, line] of lines.entries()) page.line(line, [INDENT, "  ", pad(index === 0 && dim(label), 10)]);
  };
  page.line([paint("code", hook), `: ${outcome}`, exitCode !== null && `, exit ${exitCode}`], INDENT);
  detail("sandbox", describeSandbox(sandbox));
  if (withheld) detail("withheld", `${JSON.stringify(withheld)}, until you run: hookcage trust`);
  if (ignored.length > 0) detail("ignored", ignored.join(", "));
  detail("returned", ...excerpt(run.returned, most));
  detail("stdout", ...excerpt(run.stdout, most));
  detail("stderr", ...excerpt(run.stderr, most));
  for (const hint of hints) detail("hint", hint);
}

/** The first lines of a hook's output, without its colours. */
function excerpt(output: string, most: number): string[] {
  const text = Bun.stripANSI(output).trimEnd();
  const lines = text === "" ? [] : text.split(/\r?\n/);
  const more = lines.length > most ? [`… and ${lines.length - most} more lines`] : [];
  return [...lines.slice(0, most), ...more];
}
