export type Span = [start: number, end: number];
export type Finder = (text: string) => Span[];

/** How many characters a hash remembers: each shifts the earlier ones four bits further out of 32. */
export const SHORTEST_VALUE = 8;
/** How many characters may be compared for each one in the text. Only values made to be slow come near it. */
const MOST_WORK = 64;
const FEW = 4;

/**
 * Makes a search for all the values in one pass, by a rolling hash of their last characters. A repository chooses the
 * values, and `indexOf` or a regular expression would take minutes on repetitive ones.
 */
export function valueFinder(values: readonly string[]): Finder {
  if (values.length === 0) return () => [];
  const byEnding = Map.groupBy(values, (value) =>
    value
      .slice(-SHORTEST_VALUE)
      .split("")
      .reduce((hash, unit) => rolled(hash, unit.charCodeAt(0)), 0),
  );
  // A table rules out most positions far faster than the map can.
  const slots = new Uint8Array(1 << 16);
  for (const hash of byEnding.keys()) slots[slotOf(hash)] = 1;

  return (text) => {
    // For a few values, the engine's own search for their short beginnings is faster, and mostly finds none.
    if (values.length <= FEW && !values.some((value) => text.includes(value.slice(0, SHORTEST_VALUE)))) return [];
    const spans: Span[] = [];
    let work = 0;
    for (let end = 1, hash = 0; end <= text.length; end++) {
      hash = rolled(hash, text.charCodeAt(end - 1));
      if (slots[slotOf(hash)] === 0) continue;
      for (const value of byEnding.get(hash) ?? []) {
        const startsAlike = text.startsWith(value.slice(0, SHORTEST_VALUE), end - value.length);
        work += startsAlike ? Math.min(value.length, end) : 1;
        if (text.endsWith(value, end)) add(spans, end - value.length, end);
      }
      // A text that cannot be searched in time is masked whole.
      if (work > MOST_WORK * text.length) return [[0, text.length]];
    }
    return spans;
  };
}

function rolled(hash: number, code: number): number {
  return (hash << 4) ^ code;
}

function slotOf(hash: number): number {
  return Math.imul(hash, 0x9e3779b1) >>> 16;
}

/** Joins overlapping spans, or a run of one letter would give a span for each character. */
function add(spans: Span[], start: number, end: number): void {
  const last = spans.at(-1);
  if (last && start < last[1]) spans[spans.length - 1] = [Math.min(last[0], start), end];
  else spans.push([start, end]);
}
