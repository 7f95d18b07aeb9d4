import { visible } from "../../base/text/visible.ts";
import { pad, table, wrap } from "../output/layout.ts";
import type { Page } from "../output/old-page.ts";
import { OUTCOME_TONES } from "../output/outcome.ts";
import type { Tone } from "../output/style.ts";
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

  row(entry: LogEntry): string {
    const { page } = this;
    const { type, outcome, event, tool_name, duration_ms, hook, trust_digest, cause } = entry;
    const [day, time = ""] = localTime(entry.time).split("T");
    const heading = `${day} in ${entry.workspace ?? "an unknown workspace"}`;
    const above = [
      this.#heading === undefined
        ? page.style.dim(this.#cells(["TIME", "OUTCOME", "EVENT", "TOOL", "    MS"], "HOOK"))
        : "",
      heading === this.#heading ? "" : page.mention(heading, "", "bold"),
    ];
    const why = cause === this.#cause ? "(as above)" : cause;
    [this.#heading, this.#cause] = [heading, cause];

    const duration = typeof duration_ms === "number" ? String(Math.round(duration_ms)) : "";
    const paint = page.style[TONES.get(outcome) ?? "dim"];
    const cells = [
      time,
      paint(visible(outcome ?? "")),
      visible(event ?? type),
      visible(tool_name ?? ""),
      duration.padStart(6),
    ];
    const row = this.#cells(cells, hook ?? trust_digest?.slice(0, 12) ?? "");
    return above.join("") + row + (cause && why ? page.mention(why, pad("", 9), "dim") : "");
  }

  /** A cell that is too wide, such as an MCP tool's name, moves the hook to a line of its own. */
  #cells(cells: readonly string[], hook: string): string {
    const lead = cells.map((cell, column) => `${pad(cell, WIDTHS[column] ?? 0)} `).join("");
    if (Bun.stringWidth(lead) === HOOK_COLUMN || !Number.isFinite(this.page.width))
      return this.page.mention(hook, lead);
    return (
      wrap(lead.trimEnd(), { width: this.page.width, exact: true }) + this.page.mention(hook, pad("", HOOK_COLUMN))
    );
  }
}

function localTime(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

export function renderStats(stats: readonly HookStats[], page: Page): string {
  const titles = ["RUNS", "BLOCKS", "FAILURES", "P50 MS", "P95 MS"];
  const rows = stats.map(({ runs, blocks, failures, p50_ms, p95_ms, source, hook }) => [
    ...[runs, blocks, failures, p50_ms, p95_ms].map((value) => String(value).padStart(8)),
    visible(source ?? ""),
    visible(hook),
  ]);
  const header = [...titles.map((title) => title.padStart(8)), "FILE", "HOOK"].map(page.style.dim);
  return table([header, ...rows], { width: page.width, hard: true });
}
