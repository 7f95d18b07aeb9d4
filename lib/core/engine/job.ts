import type { ResolvedHook } from "../config/resolved-hook.ts";
import type { AgentEvent } from "../event/event.ts";
import type { PluginCode } from "../scripts/modules.ts";
import type { SentCode } from "../trust/approved-code.ts";
import { ApprovedCode } from "../trust/approved-code.ts";
import type { HookApproval } from "./planned.ts";

/** One hook to run on one event. */
export interface Job {
  readonly hook: ResolvedHook;
  readonly approval?: HookApproval;
  readonly event: AgentEvent;
  readonly toolNames?: readonly string[];
  readonly code?: PluginCode;
}

/** A job in JSON form. The process that gets it reads the approved bytes itself. */
export type SentJob = Omit<Job, "approval"> & {
  readonly approval?: { readonly digest: string; readonly code: SentCode };
};

export function receivedJob({ approval, ...sent }: SentJob): Job {
  return { ...sent, approval: approval && { ...approval, code: ApprovedCode.fromJSON(approval.code) } };
}
