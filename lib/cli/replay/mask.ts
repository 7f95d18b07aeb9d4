import redact from "../../../plugins/redact/index.ts";
import type { Replacement } from "../../core/plugin/api.ts";

/** A copy of JSON data in which the built-in `redact` has masked every well-known kind of secret. */
export async function withSecretsMasked<Data extends object>(data: Data): Promise<Data> {
  const event = { hook_event_name: "PostToolUse", tool_response: data };
  const masked = await redact(event, { options: {}, workspace: "/", home: "/", scope: "user" });
  return ((masked as Replacement | undefined)?.hookSpecificOutput.updatedToolOutput as Data | undefined) ?? data;
}
