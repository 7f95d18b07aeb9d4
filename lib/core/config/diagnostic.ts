import { closest } from "../../base/text/suggest.ts";

/** Something wrong in a hook file, before it is known where. */
export interface Diagnostic {
  /** An error keeps a hook from running as written. A warning is probably a mistake, or depends on the machine. A note is neither. */
  readonly severity: "error" | "warning" | "note";
  /** Names the kind of mistake, for programs. */
  readonly code: string;
  readonly message: string;
  readonly fix: string;
  /** The agents under which it is no mistake, since the name in question is their own. */
  readonly soundUnder?: readonly string[];
}

export function error(code: string, message: string, fix: string): Diagnostic {
  return { severity: "error", code, message, fix };
}

export function warning(code: string, message: string, fix: string): Diagnostic {
  return { severity: "warning", code, message, fix };
}

/** The fix for a word that is not one of `choices`. */
export function choose(word: string, choices: readonly string[]): string {
  const meant = closest(word, choices);
  return meant ? `Did you mean "${meant}"?` : `Use one of: ${choices.join(", ")}.`;
}

/** Someone's text in quotes, cut to a length that suits a message. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 79)}…` : text);
}

/** A value as a person would type it into a hook file, on one line. */
export function snippet(value: unknown): string {
  return JSON.stringify(value, null, 1)
    .replace(/\[\n */g, "[")
    .replace(/\n *\]/g, "]")
    .replace(/\n */g, " ");
}
