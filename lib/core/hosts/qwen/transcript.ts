import { type RecordedItem, type TranscriptFormat, textOfParts, usageItem } from "../protocol/transcript-format.ts";
import { qwen } from "./adapter.ts";

interface Part {
  readonly text?: string;
  readonly thought?: boolean;
  readonly functionCall?: { readonly id: string; readonly name: string; readonly args: Record<string, unknown> };
  readonly functionResponse?: { readonly id: string; readonly response: Readonly<Record<string, unknown>> };
}

interface Row {
  readonly type: string;
  /** Set on what Qwen says in the person's name. */
  readonly subtype?: string;
  readonly cwd?: string;
  readonly message?: { readonly parts: readonly Part[] };
  readonly usageMetadata?: Readonly<Record<string, number>>;
  readonly toolCallResult?: { readonly resultDisplay?: { readonly exitCode?: number } };
}

export const qwenTranscripts: TranscriptFormat = {
  host: qwen,
  files: (workspace) => `projects/${workspace.replace(/[^a-zA-Z0-9]/g, "-")}*/{chats,subagents}/**/*.jsonl`,

  itemsIn(row: Row) {
    const { type, subtype, message: { parts = [] } = {}, usageMetadata: usage } = row;
    const text = textOfParts(parts.filter((it) => !it.thought && !it.text?.startsWith("<qwen:user-prompt-submit-")));
    if (type === "user") return subtype ? [] : [{ kind: "prompt", text }];
    const tools = parts.flatMap((part) => toolItemsIn(part, row));
    if (type !== "assistant") return tools;
    // Only the total includes reasoning under every provider.
    const {
      promptTokenCount: input = 0,
      cachedContentTokenCount: cached,
      totalTokenCount: total = input,
    } = usage ?? {};
    return [{ kind: "answer", text }, ...tools, ...(usage ? [usageItem(undefined, input, cached, total - input)] : [])];
  },
};

function toolItemsIn({ functionCall: call, functionResponse: result }: Part, row: Row): RecordedItem[] {
  if (call) {
    const [name, tool_input] =
      call.name === "tool_call" ? [call.args.name, call.args.arguments] : [call.name, call.args];
    return [{ kind: "call", id: call.id, tool_name: String(name), tool_input, cwd: row.cwd }];
  }
  if (!result) return [];
  const { output, error } = result.response;
  // Qwen reports no error for exit code 1 of some commands, such as grep.
  const failed = error !== undefined || Boolean(row.toolCallResult?.resultDisplay?.exitCode);
  return [{ kind: "result", id: result.id, text: textOfParts(error ?? output), failed }];
}
