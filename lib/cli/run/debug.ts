import type { Captured } from "../../base/process/result.ts";
import { printError } from "../../base/system/streams.ts";
import { type DispatchOptions, dispatch, type Outcome } from "../../core/engine/dispatch.ts";
import type { FinishedJob } from "../../core/engine/run-job.ts";
import type { Call } from "../../core/hosts/protocol/host.ts";
import { explain } from "../explain/explain.ts";
import { renderExplanation } from "../explain/render.ts";
import { Page } from "../output/old-page.ts";
import { OUTCOME_TONES } from "../output/outcome.ts";
import { describeSandbox } from "../output/sandbox.ts";

/** `dispatch`, telling standard error what it is about to do and how each hook ends. */
export async function dispatchAloud(call: Call, options: DispatchOptions): Promise<Outcome> {
  const page = new Page(process.stderr);
  printError(`${renderExplanation(await explain(call, options), page)}\n`);
  const startedAt = performance.now();
  const outcome = await dispatch(call, { ...options, onFinished: (job) => printError(renderFinished(job, page)) });
  printError(page.heading(`Decision: ${outcome.decision}, after ${Math.round(performance.now() - startedAt)} ms`));
  return outcome;
}

function renderFinished({ record, run: { result } }: FinishedJob, page: Page): string {
  const { outcome, hook, exit_code, signal, duration_ms, sandbox, ignored } = record;
  const output = (name: string, captured: Captured | undefined): string => {
    if (!captured?.bytes) return "";
    const lines = page.quoteLines((index) => (index === 0 ? `    ${name}` : ""), captured.text.replace(/\n$/, ""));
    return captured.whole ? lines : lines + page.note("", `That is the start of ${captured.bytes} bytes.`, "dim");
  };
  return [
    page.quote(page.style[OUTCOME_TONES[outcome]](`  ${outcome}`), hook),
    page.note("    ended", `${signal ?? `exit ${exit_code}`} after ${duration_ms} ms`),
    page.note("    sandbox", describeSandbox(sandbox)),
    ignored.length > 0 ? page.note("    ignored", ignored.join(", ")) : "",
    output("stdout", result.stdout),
    output("stderr", result.stderr),
    output("returned", result.returned),
  ].join("");
}
