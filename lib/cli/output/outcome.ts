import type { AuditRecord } from "../../core/audit/record.ts";
import type { Tone } from "./text.ts";

/** Every outcome that the audit log knows, with its colour. */
export const OUTCOME_TONES: Readonly<Record<AuditRecord["outcome"], Tone>> = {
  continue: "good",
  allow: "good",
  block: "bad",
  ask: "warning",
  error: "bad",
  timeout: "bad",
  native: "warning",
  skipped: "warning",
  held: "bad",
  bypassed: "bad",
  approved: "code",
  revoked: "code",
  declined: "code",
  disabled: "warning",
  enabled: "code",
  paused: "warning",
  resumed: "code",
};
