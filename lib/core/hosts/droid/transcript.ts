import { claudeTranscripts } from "../claude/transcript.ts";
import { firstCwdIn } from "../protocol/json-lines.ts";
import type { TranscriptFormat } from "../protocol/transcript-format.ts";
import { droid } from "./adapter.ts";

/** Droid's messages have Claude Code's shape. Only what Droid itself adds has a `visibility`. */
interface Row {
  readonly type: string;
  readonly message: { readonly role: string; readonly visibility?: string };
}

export const droidTranscripts: TranscriptFormat = {
  host: droid,
  files: () => "sessions/*/*.jsonl",
  startFolder: firstCwdIn,
  itemsIn: ({ type, message }: Row) =>
    type === "message" && (message.visibility ?? "both") === "both"
      ? claudeTranscripts.itemsIn({ type: message.role, message })
      : [],
};
