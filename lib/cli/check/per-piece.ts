import type { CodePiece } from "./hook-code.ts";

/** `study`, done once for each piece. A thousand hooks may share one script. */
export function perPiece<Result extends object>(study: (piece: CodePiece) => Result): (piece: CodePiece) => Result {
  const results = new WeakMap<CodePiece, Result>();
  return (piece) => results.getOrInsertComputed(piece, study);
}
