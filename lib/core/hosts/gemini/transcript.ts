import { tryReadText } from "../../../base/system/files.ts";
import { type RecordedItem, type TranscriptFormat, textOfParts, usageItem } from "../protocol/transcript-format.ts";
import { gemini } from "./adapter.ts";

interface Use {
  readonly id: string;
  readonly name: string;
  readonly args: unknown;
  readonly status: string;
  readonly result?: readonly { readonly functionResponse?: { readonly response?: Readonly<Record<string, string>> } }[];
}

/** Gemini writes a whole message again each time that it changes. */
interface Row {
  readonly id: string;
  readonly type?: string;
  readonly content: unknown;
  readonly toolCalls?: readonly Use[];
  readonly tokens?: Readonly<Record<string, number>>;
}

/** What Gemini adds to the person's messages. */
const ADDED = /<(session|hook)_context>.*?<\/\1_context>/gs;
/** A command that fails still has the status "success". Only these lines, after its output, tell. */
const BAD_ENDING = /\n(Exit Code|Signal): \S+(\n(Background PIDs|Process Group PGID): .*)*(\n<\/\w+>)?$/;

export const geminiTranscripts: TranscriptFormat = {
  host: gemini,
  files: () => "tmp/*/chats/**/*.jsonl",
  startFolder: (transcript) => tryReadText(`${transcript.slice(0, transcript.lastIndexOf("/chats/"))}/.project_root`),

  itemsIn({ id, type, content, toolCalls = [], tokens }: Row) {
    if (type === "user") return [{ kind: "prompt", id, text: textOfParts(content).replace(ADDED, "").trim() }];
    if (type !== "gemini") return [];
    const usage = tokens && usageItem(id, tokens.input, tokens.cached, (tokens.output ?? 0) + (tokens.thoughts ?? 0));
    return [
      { kind: "answer", id, text: textOfParts(content) },
      ...toolCalls.flatMap(itemsOf),
      ...(usage ? [usage] : []),
    ];
  },
};

function itemsOf({ id, name, args, status, result }: Use): RecordedItem[] {
  const call: RecordedItem = { kind: "call", id, tool_name: name, tool_input: args };
  if (!result) return [call];
  const { output, error } = result[0]?.functionResponse?.response ?? {};
  const text = textOfParts(error ?? output);
  const failed = status !== "success" || (name === "run_shell_command" && BAD_ENDING.test(text));
  return [call, { kind: "result", id, text, failed }];
}
