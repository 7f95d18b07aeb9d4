import { dispatch, type Outcome, type PipelineOptions } from "../../core/engine/dispatch.ts";
import type { FinishedJob } from "../../core/engine/run-job.ts";
import type { Call } from "../../core/hosts/protocol/host.ts";
import { explain } from "../explain/explain.ts";
import { printExplanation } from "../explain/render.ts";
import { OUTCOME_TONES } from "../output/outcome.ts";
import { Page } from "../output/page.ts";
import { describeSandbox } from "../output/sandbox.ts";
import { dim, paint } from "../output/text.ts";

/** Like `dispatch`, but prints the plan and each hook's result on standard error. */
export async function dispatchAloud(call: Call, options: PipelineOptions): Promise<Outcome> {
  const page = new Page({ stream: process.stderr });
  printExplanation(await explain(call, options), page);
  page.line();
  const startedAt = performance.now();
  const outcome = await dispatch(call, { ...options, onFinished: (job) => printFinished(job, page) });
  page.heading(`Decision: ${outcome.decision}, after ${Math.round(performance.now() - startedAt)} ms`);
  return outcome;
}

function printFinished({ record, run: { result } }: FinishedJob, page: Page): void {
  const { outcome, hook, exit_code, signal, duration_ms, sandbox, ignored } = record;
  page.quote(paint(OUTCOME_TONES[outcome], `  ${outcome}`), hook);
  page.note("    ended", `${signal ?? `exit ${exit_code}`} after ${duration_ms} ms`);
  page.note("    sandbox", describeSandbox(sandbox));
  if (ignored.length > 0) page.note("    ignored", ignored.join(", "));
  for (const name of ["stdout", "stderr", "returned"] as const) {
    const captured = result[name];
    if (!captured?.bytes) continue;
    page.quoteLines(`    ${name}`, captured.text.replace(/\n$/, ""));
    if (!captured.whole) page.note("", dim(`That is the start of ${captured.bytes} bytes.`));
  }
}
