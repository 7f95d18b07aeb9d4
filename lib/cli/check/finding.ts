import type { Position } from "../../base/jsonc/parse.ts";
import type { Diagnostic } from "../../core/config/diagnostic.ts";

/** A diagnostic on the text at an offset. */
export interface PlacedDiagnostic extends Diagnostic {
  readonly offset: number;
}

export interface Finding extends Diagnostic, Position {
  readonly path: string;
}

export function at(
  { offset }: { readonly offset: number },
  ...diagnostics: (Diagnostic | undefined)[]
): PlacedDiagnostic[] {
  return diagnostics.flatMap((diagnostic) => (diagnostic ? { ...diagnostic, offset } : []));
}
