import { firstCwdIn } from "../protocol/json-lines.ts";
import { type RecordedItem, type TranscriptFormat, textOfParts, usageItem } from "../protocol/transcript-format.ts";
import { codex } from "./adapter.ts";

interface Change {
  readonly type: string;
  readonly content?: string;
  readonly unified_diff?: string;
  readonly move_path?: string | null;
}

/** Something that has ended. Each type has only some of the fields. */
interface Completed {
  readonly type: string;
  readonly id: string;
  readonly status: string;
  readonly content: unknown;
  readonly command: readonly string[];
  readonly cwd: string;
  readonly changes: Readonly<Record<string, Change>>;
  readonly aggregated_output?: string;
  readonly stdout?: string;
}

/** Each type of payload has only some of the fields. */
interface Row {
  readonly type: string;
  readonly payload: {
    readonly type?: string;
    readonly call_id: string;
    readonly name: string;
    readonly namespace?: string;
    readonly arguments: string;
    readonly input: string;
    readonly output: unknown;
    readonly item: Completed;
    readonly response_id?: string;
    readonly usage: Readonly<Record<string, number>>;
  };
}

/** A result has no status. These are the headers of a command or a patch that worked, and of one that still runs. */
const SUCCEEDED = /^(Exit code: 0|Chunk ID: .*\nWall time: .*\nProcess exited with code 0)\n/;
const RUNNING = /^Chunk ID: .*\nWall time: .*\nProcess running/;

export const codexTranscripts: TranscriptFormat = {
  host: codex,
  files: () => "sessions/**/*.jsonl",
  startFolder: firstCwdIn,

  itemsIn({ type, payload }: Row) {
    const { call_id: id, name, usage } = payload;
    switch (payload.type ?? type) {
      case "function_call": {
        const input = JSON.parse(payload.arguments);
        if (name === "exec_command") return [shellCall(id, input.cmd, input.workdir)];
        const server = payload.namespace?.startsWith("mcp__") ? payload.namespace.replace(/(__)?$/, "__") : "";
        return [{ kind: "call", id, tool_name: server + name, tool_input: input }];
      }
      case "custom_tool_call":
        return name === "apply_patch" ? [patchItem(id, payload.input)] : [];
      case "function_call_output":
      case "custom_tool_call_output": {
        const text = textOfParts(payload.output);
        return RUNNING.test(text) ? [] : [{ kind: "result", id, text }];
      }
      case "item_completed":
        return itemsOf(payload.item);
      case "token_usage_record":
        return [usageItem(payload.response_id, usage.input_tokens, usage.cached_input_tokens, usage.output_tokens)];
      default:
        return [];
    }
  },
};

function itemsOf(item: Completed): RecordedItem[] {
  const { type, id, status } = item;
  if (type === "UserMessage") return [{ kind: "prompt", text: textOfParts(item.content) }];
  if (type === "AgentMessage") return [{ kind: "answer", text: textOfParts(item.content) }];
  if (type !== "CommandExecution" && type !== "FileChange") return [];
  const text = textOfParts(item.aggregated_output ?? item.stdout);
  const result: RecordedItem = { kind: "result", id, text, failed: status !== "completed" };
  // Newer models call tools from a script, and such a call has no record but this.
  if (!id.startsWith("exec-")) return [result];
  if (type === "CommandExecution") return [shellCall(id, item.command.at(-1), Bun.fileURLToPath(item.cwd)), result];
  const lines = Object.entries(item.changes).flatMap(([path, change]) => patchLines(path, change));
  return [patchItem(id, ["*** Begin Patch", ...lines, "*** End Patch"].join("\n")), result];
}

function shellCall(id: string, command: unknown, cwd: string | undefined): RecordedItem {
  return { kind: "call", id, tool_name: "Bash", tool_input: { command }, cwd, succeeded: SUCCEEDED };
}

function patchItem(id: string, command: string): RecordedItem {
  return { kind: "call", id, tool_name: "apply_patch", tool_input: { command }, succeeded: SUCCEEDED };
}

function patchLines(path: string, { type, content = "", unified_diff = "", move_path }: Change): string[] {
  const linesOf = (text: string): string[] => text.replace(/\n$/, "").split("\n");
  if (type === "delete") return [`*** Delete File: ${path}`];
  if (type === "add") return [`*** Add File: ${path}`, ...linesOf(content).map((line) => `+${line}`)];
  const hunks = linesOf(unified_diff).filter((line) => /^[-+ @]/.test(line));
  return [`*** Update File: ${path}`, ...(move_path ? [`*** Move to: ${move_path}`] : []), ...hunks];
}
