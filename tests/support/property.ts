import * as fc from "fast-check";

/** Seeded, so that a failure is the same on every machine. */
export function holds(...parts) {
  return fc.assert(fc.property(...parts), { seed: 20261, numRuns: 300 });
}

/** Text rich in what shells, JSON and regular expressions treat specially. */
export const awkwardText = fc.string({
  unit: fc.oneof(
    fc.constantFrom(..."'\"\\$`*?[]{}()|&;<>#~!=,/ \n\t-.ab"),
    fc.constantFrom("é", "😀", "\u202e", "//", "/*"),
  ),
  maxLength: 12,
});
