import { resolve } from "node:path";
import { recallJson } from "../../../base/json.ts";
import { lstat } from "../../../base/system/files.ts";
import { type TranscriptFormat, usageItem } from "../protocol/transcript-format.ts";
import { opencode } from "./adapter.ts";
import type { SessionPart } from "./plugin-api.ts";

/** Hooks read the connector's copy of a session, and `replay` reads OpenCode's database. Both hold the same parts. */
export const opencodeTranscripts: TranscriptFormat = {
  host: opencode,

  inDatabase(home, { XDG_DATA_HOME, OPENCODE_DB }) {
    const path = resolve(home, XDG_DATA_HOME || ".local/share", "opencode", OPENCODE_DB || "opencode.db");
    if (!lstat(path)) return [];
    const { Database }: typeof import("bun:sqlite") = require("bun:sqlite");
    const database = new Database(path, { readonly: true });
    const sessions = database.query<{ id: string; cwd: string }, []>(
      "select id, coalesce(directory, '') as cwd from session order by time_created",
    );
    const parts = database.query<{ id: string; data: string }, [string]>(
      `select id, data, strftime('%FT%H:%M:%fZ', time_created / 1000.0, 'unixepoch') as timestamp
       from part where session_id = ? order by time_created desc, id desc`,
    );
    const recordsOf = (session: string): Record<string, unknown>[] =>
      parts.all(session).map(({ data, ...row }) => ({ ...recallJson<object>(data), ...row }));
    return sessions.all().map(({ id, cwd }) => ({ path, cwd, records: () => recordsOf(id) }));
  },

  itemsIn({ id, type, text = "", time, synthetic, tool, state, tokens }: SessionPart) {
    if (type === "text") return synthetic ? [] : [{ kind: time ? "answer" : "prompt", id, text }];
    if (tokens) {
      const { input, output, reasoning, cache } = tokens;
      return [usageItem(id, input + cache.write + cache.read, cache.read, output + reasoning)];
    }
    if (!tool || !state) return [];
    const call = { kind: "call", id, tool_name: tool, tool_input: state.input } as const;
    const result = state.output ?? state.error;
    // A command that was killed has the exit code null.
    const failed = state.status === "error" || (state.metadata?.exit !== undefined && state.metadata.exit !== 0);
    return result === undefined ? [call] : [call, { kind: "result", id, text: result, failed }];
  },
};
