import { isRecord } from "../../../base/json.ts";
import type { Environment } from "../../../base/system/environment.ts";
import type { Host } from "./host.ts";
import type { TextEntry, UsageEntry } from "./transcript-entry.ts";

/** A tool call, with the fields that its host would send to a hook. */
export interface RecordedCall {
  readonly kind: "call";
  readonly id: string;
  readonly tool_name: string;
  readonly tool_input: unknown;
  readonly cwd?: string;
  /** Tells from the text of a result that has no `failed` whether the call worked. */
  readonly succeeded?: RegExp;
}

export interface RecordedResult {
  readonly kind: "result";
  readonly id: string;
  readonly text: string;
  readonly failed?: boolean;
}

/** Hosts write some things more than once. Of the items of one kind with the same `id`, the last one counts. */
export type RecordedItem = RecordedCall | RecordedResult | ((TextEntry | UsageEntry) & { readonly id?: string });

export interface StoredSession {
  readonly path: string;
  /** Where relative paths start, unless a call names its own folder. */
  readonly cwd: string;
  /** The records, last first, if they are not the lines of the file. */
  records?(): Iterable<Record<string, unknown>>;
}

/** How one agent records its sessions: as JSON, one record on each line. */
export interface TranscriptFormat {
  readonly host: Host;
  /** What a record holds, in order. Nothing has checked its shape, and a record that causes a TypeError is skipped. */
  itemsIn(record: object): RecordedItem[];
  /** A glob, from the agent's folder, that matches at least the transcripts of a workspace. */
  files?(workspace: string): string;
  /** In place of `files`, for an agent that keeps its sessions in a database. */
  inDatabase?(home: string, environment: Environment): StoredSession[];
  /** For a host that writes late: whether the transcript, judged by its last records, has yet to reach an event. */
  isBehind?(
    last: Readonly<Record<string, unknown>>,
    event: Readonly<Record<string, unknown>>,
    newestFirst: Generator<object>,
  ): boolean;
  /** The folder in which a session began. Missing if each call names its own. */
  startFolder?(transcript: string): string | undefined;
}

/** A message's content, which is either text or a list of parts, some of which have text. */
export function textOfParts(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.flatMap((part) => (isRecord(part) && typeof part.text === "string" ? part.text : [])).join("\n");
}

/** `input` includes `cached`, as most providers count it. */
export function usageItem(id: string | undefined, input = 0, cached = 0, output = 0): RecordedItem {
  return { kind: "usage", id, input: input - cached, cached: Number(cached), output: Number(output) };
}
