import { resolve } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { claudeTranscripts } from "./claude/transcript.ts";
import { codexTranscripts } from "./codex/transcript.ts";
import { copilotTranscripts } from "./copilot/transcript.ts";
import { droidTranscripts } from "./droid/transcript.ts";
import { geminiTranscripts } from "./gemini/transcript.ts";
import { opencodeTranscripts } from "./opencode/transcript.ts";
import { piTranscripts } from "./pi/transcript.ts";
import type { Call } from "./protocol/host.ts";
import { recordsFromEnd } from "./protocol/json-lines.ts";
import type { TextEntry, ToolOutcome, UsageEntry } from "./protocol/transcript-entry.ts";
import type {
  RecordedCall,
  RecordedItem,
  RecordedResult,
  StoredSession,
  TranscriptFormat,
} from "./protocol/transcript-format.ts";
import { qwenTranscripts } from "./qwen/transcript.ts";

const caughtUp = new WeakSet<object>();
const POLL_MS = 10;
const LONGEST_WAIT_MS = 500;

export const TRANSCRIPT_FORMATS: readonly TranscriptFormat[] = [
  claudeTranscripts,
  codexTranscripts,
  geminiTranscripts,
  copilotTranscripts,
  droidTranscripts,
  opencodeTranscripts,
  piTranscripts,
  qwenTranscripts,
];

/** A tool call with its outcome, as its host would have sent it before it ran. */
export interface PastCall extends ToolOutcome {
  readonly id: string;
  readonly time: string;
  readonly call: Call;
}

export type PastEntry = TextEntry | UsageEntry | PastCall;

export interface TranscriptFile extends StoredSession {
  readonly format: TranscriptFormat;
  /** Only this many bytes are read. */
  readonly size?: number;
}

/** The entries of an event's transcript, newest first, as plugins get them. */
export function* entriesFor(event: Readonly<Record<string, unknown>>): Generator<object> {
  const { transcript_path: path, transcript_size: size, host_name: name = "claude", cwd } = event;
  if (typeof path !== "string" || path === "") return;
  const format = TRANSCRIPT_FORMATS.find(({ host }) => host.name === name);
  if (!format) throw new HookcageError(`Cannot read ${path}: hookcage does not know the transcripts of ${name}`);
  if (!caughtUp.has(event)) catchUp(path, format, event);
  caughtUp.add(event);
  const file = { path, format, cwd: String(cwd ?? "."), size: typeof size === "number" ? size : undefined };
  for (const entry of pastEntries(file)) yield* plainEntries(entry).reverse();
}

function catchUp(path: string, { isBehind }: TranscriptFormat, event: Readonly<Record<string, unknown>>): void {
  for (let waited = 0; isBehind && waited < LONGEST_WAIT_MS; waited += POLL_MS) {
    const [last] = recordsFromEnd(path);
    if (!last || !isBehind(last, event, recordsFromEnd(path))) return;
    Bun.sleepSync(POLL_MS);
  }
}

/** A call that touches several files becomes an entry for each, as it is an event for each. */
export function plainEntries(entry: PastEntry): object[] {
  if (entry.kind !== "tool") return [entry];
  const { kind, result, failed, call } = entry;
  return call.views
    .filter(({ standsIn }) => !standsIn)
    .map(({ event: { tool_name, tool_input } }) => ({ kind, tool_name, tool_input, result, failed }));
}

/** Newest first, so that a result is always read before its call. */
export function* pastEntries(file: TranscriptFile): Generator<PastEntry> {
  const results = new Map<string, RecordedResult>();
  const seen = new Set<string>();
  for (const record of file.records?.() ?? recordsFromEnd(file.path, file.size)) {
    for (const { id, ...item } of itemsOf(record, file.format).reverse()) {
      if (id !== undefined && seen.has(`${item.kind} ${id}`)) continue;
      seen.add(`${item.kind} ${id}`);
      if (item.kind === "result") results.set(String(id), { ...item, id: String(id) });
      else if (item.kind === "call") {
        const call = callIn(item, file);
        const { text: result, failed: said } = results.get(String(id)) ?? {};
        const failed = said ?? (result !== undefined && item.succeeded?.test(result) === false);
        results.delete(String(id));
        if (call)
          yield {
            kind: "tool",
            id: String(id),
            time: typeof record.timestamp === "object" ? "" : String(record.timestamp ?? ""),
            call,
            result,
            failed,
          };
      } else if (item.kind === "usage" || item.text) yield item;
    }
  }
}

function itemsOf(record: Record<string, unknown>, format: TranscriptFormat): RecordedItem[] {
  // Test cases and replays give entries in our own shape, whichever host they name.
  if (record.kind === "prompt" || record.kind === "answer") return [{ kind: record.kind, text: String(record.text) }];
  if (record.kind === "usage") return [{ kind: "usage", input: 0, cached: 0, output: 0, ...record }];
  if (record.kind === "tool") {
    const [id, { tool_name, tool_input = {}, result = "", failed }] = [crypto.randomUUID(), record];
    return [
      { kind: "call", id, tool_name: String(tool_name), tool_input },
      { kind: "result", id, text: String(result), failed: failed === true },
    ];
  }
  try {
    return format.itemsIn(record);
  } catch (error) {
    if (error instanceof TypeError || error instanceof SyntaxError) return [];
    throw error;
  }
}

/** `undefined` for a call that is too malformed to have run, such as a patch that is not text. */
function callIn({ tool_name, tool_input, cwd }: Omit<RecordedCall, "id">, file: TranscriptFile): Call | undefined {
  const folder = resolve(file.cwd, typeof cwd === "string" ? cwd : ".");
  try {
    return file.format.host.normalise({ tool_name, tool_input: tool_input ?? {}, cwd: folder }, "PreToolUse");
  } catch (error) {
    if (error instanceof HookcageError) return undefined;
    throw error;
  }
}
