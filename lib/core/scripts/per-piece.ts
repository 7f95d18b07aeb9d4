import type { CodePiece } from "./hook-code.ts";

/** Caches the result of `study` for each piece, because a thousand hooks may share one script. */
export function perPiece<Result extends object>(study: (piece: CodePiece) => Result): (piece: CodePiece) => Result {
  const results = new WeakMap<CodePiece, Result>();
  return (piece) => results.getOrInsertComputed(piece, study);
}
