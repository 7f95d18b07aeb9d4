import { closestMatch } from "leven";

/** The candidate that `word` is most likely a misspelling of, whatever its case. */
export function closest(word: string, candidates: readonly string[]): string | undefined {
  const folded = candidates.map((candidate) => candidate.toLowerCase());
  // Two swapped letters count as two edits.
  const maxDistance = word.length < 3 ? 1 : word.length < 12 ? 2 : 3;
  const match = closestMatch(word.toLowerCase(), folded, { maxDistance });
  return match === undefined ? undefined : candidates[folded.indexOf(match)];
}

/** A sentence to append to a message, with its leading space. Empty when nothing is close. */
export function didYouMean(word: string, candidates: readonly string[]): string {
  const match = closest(word, candidates);
  return match === undefined ? "" : ` Did you mean "${match}"?`;
}
