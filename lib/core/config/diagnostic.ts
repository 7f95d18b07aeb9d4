import { closest } from "../../base/text/suggest.ts";

/** A mistake in a hook file, without its position. */
export interface Diagnostic {
  /** An error keeps a hook from running as written, a warning is a likely or machine-specific fault, a note neither. */
  readonly severity: "error" | "warning" | "note";
  /** Names the kind of mistake, for programs. */
  readonly code: string;
  readonly message: string;
  readonly fix: string;
  /** The agents under which this is not a mistake, because they have a tool of that name. */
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
