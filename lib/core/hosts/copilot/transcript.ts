import { firstCwdIn } from "../protocol/json-lines.ts";
import { type RecordedItem, type TranscriptFormat, textOfParts, usageItem } from "../protocol/transcript-format.ts";
import { copilot } from "./adapter.ts";

/** Each type of record has only some of the fields of `data`. */
interface Row {
  readonly type: string;
  readonly data: {
    readonly content: unknown;
    readonly toolRequests?: readonly {
      readonly toolCallId: string;
      readonly name: string;
      readonly arguments: unknown;
    }[];
    readonly toolCallId: string;
    readonly success: boolean;
    readonly shellExecution?: { readonly exitCode?: number };
    readonly result?: { readonly content: unknown };
    readonly error?: { readonly message: unknown };
    readonly usage: Readonly<Record<string, number>>;
  };
}

export const copilotTranscripts: TranscriptFormat = {
  host: copilot,
  files: () => "session-state/*/events.jsonl",
  startFolder: firstCwdIn,
  // Copilot records the start of each hook, and writes its records about 100 ms late.
  isBehind: (last, event) => new Date(last.timestamp as string) < new Date(event.timestamp as string | number),

  itemsIn({ type, data }: Row) {
    switch (type) {
      case "user.message":
        return [{ kind: "prompt", text: textOfParts(data.content) }];
      case "assistant.message": {
        const calls = (data.toolRequests ?? []).map(
          (use): RecordedItem => ({ kind: "call", id: use.toolCallId, tool_name: use.name, tool_input: use.arguments }),
        );
        return [{ kind: "answer", text: textOfParts(data.content) }, ...calls];
      }
      case "tool.execution_complete": {
        const text = textOfParts(data.result?.content ?? data.error?.message);
        const failed = !data.success || Boolean(data.shellExecution?.exitCode);
        return [{ kind: "result", id: data.toolCallId, text, failed }];
      }
      case "session.usage_record":
        return [usageItem(undefined, data.usage.inputTokens, data.usage.cacheReadTokens, data.usage.outputTokens)];
      default:
        return [];
    }
  },
};
