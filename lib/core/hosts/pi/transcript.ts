import { firstCwdIn } from "../protocol/json-lines.ts";
import { type RecordedItem, type TranscriptFormat, textOfParts, usageItem } from "../protocol/transcript-format.ts";
import { pi } from "./adapter.ts";

/** Each role has only some of the fields. */
interface Row {
  readonly message?: {
    readonly role: string;
    readonly content: readonly { type: string; id: string; name: string; arguments: unknown }[];
    readonly usage: Readonly<Record<string, number>>;
    readonly toolCallId: string;
    readonly isError: boolean;
  };
}

export const piTranscripts: TranscriptFormat = {
  host: pi,
  files: () => "sessions/*/*.jsonl",
  startFolder: firstCwdIn,

  itemsIn({ message }: Row) {
    const text = textOfParts(message?.content);
    if (message?.role === "user") return [{ kind: "prompt", text }];
    if (message?.role === "toolResult")
      return [{ kind: "result", id: message.toolCallId, text, failed: message.isError }];
    if (message?.role !== "assistant") return [];
    const calls = message.content
      .filter(({ type }) => type === "toolCall")
      .map((use): RecordedItem => ({ kind: "call", id: use.id, tool_name: use.name, tool_input: use.arguments }));
    const { input = 0, cacheRead = 0, cacheWrite = 0, output } = message.usage;
    return [
      { kind: "answer", text },
      ...calls,
      usageItem(undefined, input + cacheWrite + cacheRead, cacheRead, output),
    ];
  },
};
