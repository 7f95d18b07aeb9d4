import { OUTCOME_TONES } from "../output/outcome.ts";
import type { Page } from "../output/page.ts";
import type { Text, Tone } from "../output/text.ts";
import { bold, dim, pad, paint, widthOf } from "../output/text.ts";
import type { LogEntry } from "./read.ts";
import type { HookStats } from "./stats.ts";

/** Fixed, because rows are printed as they are read. The hook takes the rest of the line. */
const WIDTHS = [8, 8, 16, 6, 6];
const HOOK_COLUMN = WIDTHS.reduce((sum, width) => sum + width + 1, 0);
const TONES = new Map<unknown, Tone>(Object.entries(OUTCOME_TONES));

/** The audit log as a table, with a heading wherever the day or the workspace changes. */
export class LogTable {
  #heading: string | undefined;
  #cause: string | null | undefined;

  constructor(private readonly page: Page) {}

  printRow(entry: LogEntry): void {
    const { type, outcome, event, tool_name, duration_ms, hook, trust_digest, cause } = entry;
    const [day, time = ""] = localTime(entry.time).split("T");
    const heading = `${day} in ${entry.workspace ?? "an unknown workspace"}`;
    if (this.#heading === undefined)
      this.#printCells(["TIME", "OUTCOME", "EVENT", "TOOL", "    MS"].map(dim), dim("HOOK"));
    if (heading !== this.#heading) this.page.line(bold(heading));

    const duration = typeof duration_ms === "number" ? String(Math.round(duration_ms)) : "";
    const painted = paint(TONES.get(outcome) ?? "dim", outcome ?? "");
    const cells = [time, painted, event ?? type, tool_name ?? "", duration.padStart(6)];
    this.#printCells(cells, [entry.host === "test" && dim("[test] "), hook ?? trust_digest?.slice(0, 12) ?? ""]);
    if (cause) this.page.line(dim(cause === this.#cause ? "(as above)" : cause), pad("", 9));
    [this.#heading, this.#cause] = [heading, cause];
  }

  /** On a terminal, a cell that is too wide, such as an MCP tool's name, moves the hook to a line of its own. */
  #printCells(cells: readonly Text[], hook: Text): void {
    const lead = cells.map((cell, column) => [pad(cell, WIDTHS[column] ?? 0), " "]);
    const fits = !Number.isFinite(this.page.width) || widthOf(lead) === HOOK_COLUMN;
    if (!fits) this.page.code(lead);
    this.page.line(hook, fits ? lead : pad("", HOOK_COLUMN));
  }
}

function localTime(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

export function printStatsTable(stats: readonly HookStats[], page: Page): void {
  const titles = ["RUNS", "BLOCKS", "FAILURES", "P50 MS", "P95 MS"];
  const rows = stats.map(({ runs, blocks, failures, p50_ms, p95_ms, source, hook }) => [
    ...[runs, blocks, failures, p50_ms, p95_ms].map((value) => String(value).padStart(8)),
    source ?? "",
    hook,
  ]);
  const header = [...titles.map((title) => title.padStart(8)), "FILE", "HOOK"].map(dim);
  page.table([header, ...rows]);
}
