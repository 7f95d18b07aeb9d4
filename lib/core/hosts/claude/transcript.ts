import { type RecordedItem, type TranscriptFormat, textOfParts, usageItem } from "../protocol/transcript-format.ts";
import { claude } from "./adapter.ts";

type Part =
  | { readonly type: "text" }
  | { readonly type: "tool_use"; readonly id: string; readonly name: string; readonly input: unknown }
  | { readonly type: "tool_result"; readonly tool_use_id: string; readonly content: unknown; readonly is_error?: true };

interface Row {
  readonly type: string;
  readonly cwd?: string;
  readonly isMeta?: boolean;
  readonly isCompactSummary?: boolean;
  readonly message: {
    readonly id?: string;
    readonly content: string | readonly Part[];
    readonly usage?: Readonly<Record<string, number>>;
  };
}

/** Claude Code cuts a longer folder name, and adds a hash. */
const LONGEST_NAME = 200;

/** Enough to get past the records of parallel calls. */
const LATEST_RECORDS = 32;

export const claudeTranscripts: TranscriptFormat = {
  host: claude,
  files: (workspace) => `projects/${workspace.replace(/[^a-zA-Z0-9]/g, "-").slice(0, LONGEST_NAME)}*/**/*.jsonl`,
  // Claude Code writes about 100 ms late. A subagent's calls go to another file, and a plain transcript has no types.
  isBehind(last, { tool_use_id: call, agent_id: subagent }, newestFirst) {
    if (typeof call !== "string" || subagent || !("type" in last)) return false;
    return !newestFirst.take(LATEST_RECORDS).some((record) => JSON.stringify(record).includes(`"${call}"`));
  },

  itemsIn({ type, cwd, isMeta, isCompactSummary, message }: Row) {
    if ((type !== "user" && type !== "assistant") || isMeta || isCompactSummary) return [];
    const { id, content, usage } = message;
    const tools = (typeof content === "string" ? [] : content).flatMap((part): RecordedItem[] => {
      if (part.type === "tool_use")
        return [{ kind: "call", id: part.id, tool_name: part.name, tool_input: part.input, cwd }];
      if (part.type !== "tool_result") return [];
      return [
        { kind: "result", id: part.tool_use_id, text: textOfParts(part.content), failed: part.is_error === true },
      ];
    });
    if (type === "user") return tools.length > 0 ? tools : [{ kind: "prompt", text: textOfParts(content) }];

    const said: RecordedItem[] = [{ kind: "answer", text: textOfParts(content) }, ...tools];
    if (!usage) return said;
    // Each part of a reply has its own row, and every row repeats the reply's usage.
    const { input_tokens = 0, cache_creation_input_tokens = 0, cache_read_input_tokens: cached = 0 } = usage;
    return [...said, usageItem(id, input_tokens + cache_creation_input_tokens + cached, cached, usage.output_tokens)];
  },
};
