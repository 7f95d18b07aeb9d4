import { closestMatch } from "leven";

/** The candidate that `word` is most likely a misspelling of, whatever its case. */
export function closest(word: string, candidates: readonly string[]): string | undefined {
  const folded = candidates.map((candidate) => candidate.toLowerCase());
  const typed = word.toLowerCase();
  const maxDistance = word.length < 4 ? 1 : word.length < 12 ? 2 : 3;
  // Swapped letters are the commonest slip, yet count as two edits.
  const swapped = folded.filter(
    (candidate) => candidate.length === typed.length && letters(candidate) === letters(typed),
  );
  const match = closestMatch(typed, swapped, { maxDistance: 2 }) ?? closestMatch(typed, folded, { maxDistance });
  return match === undefined ? undefined : candidates[folded.indexOf(match)];
}

function letters(word: string): string {
  return [...word].sort().join("");
}

/** A sentence to append to a message, with its leading space. Empty when nothing is close. */
export function didYouMean(word: string, candidates: readonly string[]): string {
  const match = closest(word, candidates);
  return match === undefined ? "" : ` Did you mean "${match}"?`;
}
