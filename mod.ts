/**
 * hookcage as a library, for Bun and Deno: `Hookcage` for agents that embed it, and the API that plugins are
 * written on. Importing it does no work.
 *
 * @module
 */

export type { AuditRecord, NotRunRecord, RunRecord, SandboxRecord, TrustRecord } from "./lib/audit/record.ts";
export type { Grants, Handler, Scope } from "./lib/config/handler.ts";
export { HookcageError } from "./lib/errors.ts";
export type { ExplainedHook, ExplainedSource, Explanation } from "./lib/explain/explanation.ts";
export type { SessionKind } from "./lib/hosts/session-kind.ts";
export { Hookcage } from "./lib/library/hookcage.ts";
export type {
  Approval,
  DispatchOptions,
  DispatchResult,
  HookcageOptions,
  Listing,
  Reviews,
  Revocation,
} from "./lib/library/types.ts";
export * from "./lib/plugin/api.ts";
export { visible, visibleLines } from "./lib/text/visible.ts";
export type { ListedSource, Review, ReviewedFile, ReviewedHook, SourceState } from "./lib/trust/review-types.ts";
export type { Decision } from "./lib/verdict/verdict.ts";
