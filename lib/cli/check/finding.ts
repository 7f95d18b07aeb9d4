import type { Position } from "../../base/jsonc/parse.ts";

/** An error keeps a hook from running as written. A warning is probably a mistake, or depends on the machine. */
export type Severity = "error" | "warning";

/** Something wrong, before it is known where. */
export interface Diagnostic {
  readonly severity: Severity;
  /** Names the kind of mistake, for programs. */
  readonly code: string;
  readonly message: string;
  readonly fix: string;
}

/** A diagnostic on the text at an offset. */
export interface PlacedDiagnostic extends Diagnostic {
  readonly offset: number;
}

export interface Finding extends Diagnostic, Position {
  readonly path: string;
}

export function error(code: string, message: string, fix: string): Diagnostic {
  return { severity: "error", code, message, fix };
}

export function warning(code: string, message: string, fix: string): Diagnostic {
  return { severity: "warning", code, message, fix };
}

export function at(
  { offset }: { readonly offset: number },
  ...diagnostics: (Diagnostic | undefined)[]
): PlacedDiagnostic[] {
  return diagnostics.flatMap((diagnostic) => (diagnostic ? { ...diagnostic, offset } : []));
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
