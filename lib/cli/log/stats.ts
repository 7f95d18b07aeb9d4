import type { LogEntry } from "./read.ts";

export interface HookStats {
  readonly source: string | null;
  readonly hook: string;
  readonly runs: number;
  readonly blocks: number;
  /** Errors and timeouts. */
  readonly failures: number;
  readonly p50_ms: number;
  readonly p95_ms: number;
}

interface Tally {
  readonly source: string | null;
  readonly hook: string;
  runs: number;
  blocks: number;
  failures: number;
  /** How often each duration was seen, rounded to three digits so that memory does not grow with the log. */
  readonly durations: Map<number, number>;
}

/** Sums up the runs of each hook. */
export class Stats {
  readonly #tallies = new Map<string, Tally>();

  add({ type, source = null, hook, outcome, duration_ms }: LogEntry): void {
    if (type !== "hook.run" || typeof hook !== "string") return;
    const key = `${source} ${hook}`;
    const tally = this.#tallies.get(key) ?? { source, hook, runs: 0, blocks: 0, failures: 0, durations: new Map() };
    this.#tallies.set(key, tally);
    tally.runs++;
    if (outcome === "block") tally.blocks++;
    if (outcome === "error" || outcome === "timeout") tally.failures++;
    const duration = Number((duration_ms ?? 0).toPrecision(3));
    tally.durations.set(duration, (tally.durations.get(duration) ?? 0) + 1);
  }

  /** The busiest hook first. */
  summary(): HookStats[] {
    return [...this.#tallies.values()]
      .sort((a, b) => b.runs - a.runs)
      .map(({ durations, ...counts }) => ({
        ...counts,
        p50_ms: durationAt(Math.ceil(counts.runs / 2), durations),
        p95_ms: durationAt(Math.ceil((counts.runs * 95) / 100), durations),
      }));
  }
}

/** The duration of the run at `rank`, counting from 1 for the quickest. */
function durationAt(rank: number, durations: ReadonlyMap<number, number>): number {
  let seen = 0;
  for (const [duration, times] of [...durations].sort(([a], [b]) => a - b)) {
    seen += times;
    if (seen >= rank) return duration;
  }
  return 0;
}
