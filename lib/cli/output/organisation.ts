import { count } from "../../base/text/count.ts";
import { forbidsSandboxOff } from "../../core/config/limits.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Source } from "../../core/config/source.ts";

/** What an organisation's file decides besides its hooks, a sentence for each thing. */
export function decisionsOf({ scope, file }: Source): string[] {
  if (!SCOPES[scope].overrulesUser) return [];
  const { limits = {}, trust = [], audit } = file.declared;
  const { network = true } = limits;
  const hosts = typeof network === "object" && network.length > 0 ? `only ${network.join(", ")}` : "no host";
  return [
    forbidsSandboxOff(limits) && "No other hook may run without a sandbox.",
    limits.canApprove === false && "No other hook may approve or rewrite a call.",
    network !== true && `Other hooks may reach ${hosts}.`,
    trust.length > 0 && `It has approved ${count(trust.length, "digest")} for everyone.`,
    audit?.syslog === true && "Each record also goes to the system log.",
  ].filter((sentence) => sentence !== false);
}
