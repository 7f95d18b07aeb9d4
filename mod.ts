/**
 * hookcage as a library, for Bun and Deno: `Hookcage` for agents that embed it, and the API that plugins are
 * written on. Importing it does no work.
 *
 * @module
 */

export { HookcageError } from "./lib/base/errors.ts";
export { visibleLines } from "./lib/base/text/visible.ts";
export type { ExplainedHook, ExplainedSource, Explanation } from "./lib/client/explanation.ts";
export { Hookcage } from "./lib/client/hookcage.ts";
export type {
  ListedSource,
  Review,
  ReviewedFile,
  ReviewedHook,
  ReviewedPackage,
  SourceState,
} from "./lib/client/review.ts";
export type {
  Approval,
  DispatchOptions,
  DispatchResult,
  HookcageOptions,
  Listing,
  Reviews,
  Revocation,
} from "./lib/client/types.ts";
export type {
  AuditRecord,
  NotRunRecord,
  RunRecord,
  SandboxRecord,
  SwitchRecord,
  TrustRecord,
} from "./lib/core/audit/record.ts";
export type { Grants } from "./lib/core/config/grants.ts";
export type { Handler } from "./lib/core/config/handler.ts";
export type { Scope } from "./lib/core/config/scopes.ts";
export type { SessionKind } from "./lib/core/event/session-kind.ts";
export type { Decision } from "./lib/core/event/verdict.ts";
export * from "./lib/core/plugin/api.ts";
// Overrides the lazy version in api.ts, so that `shellCommands` also works under Deno.
export { shellCommands } from "./lib/core/plugin/shell-commands.ts";
