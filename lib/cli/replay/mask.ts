import redact from "../../../plugins/redact/index.ts";
import { isRecord } from "../../base/json.ts";
import type { HookContext, Replacement } from "../../core/plugin/api.ts";

/** A copy of JSON data in which the built-in `redact` has masked well-known tokens and the workspace's secrets. */
export async function withSecretsMasked<Data extends object>(
  data: Data,
  { workspace, home }: Pick<HookContext, "workspace" | "home">,
): Promise<Data> {
  const texts = new Set<string>();
  mapTexts(data, (text) => {
    texts.add(text);
    return text;
  });
  const event = { hook_event_name: "PostToolUse", tool_response: [...texts] };
  const answer = await redact(event, { options: {}, workspace, home, scope: "user" });
  const masked = (answer as Replacement | undefined)?.hookSpecificOutput.updatedToolOutput as string[] | undefined;
  const maskOf = new Map([...texts].map((text, index) => [text, masked?.[index] ?? text]));
  return mapTexts(data, (text) => maskOf.get(text) ?? text) as Data;
}

/** Changes every string, keys too. `redact` alone would keep those that give a tool's result its shape. */
function mapTexts(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [change(key), mapTexts(item, change)]));
}
