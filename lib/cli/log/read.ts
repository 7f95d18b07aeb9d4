import { closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import * as v from "valibot";
import { hasCode } from "../../base/errors.ts";
import { currentLog, rotatedLogs } from "../../core/audit/log-files.ts";

const CHUNK_BYTES = 1 << 16;
/** Far above any record, whose longest fields come from a hook file. */
const LONGEST_LINE = 8 << 20;
const POLL_MS = 200;

const text = v.nullish(v.string());

/** What `log` relies on. Lenient, so that records of a later version are still shown. */
const RecordSchema = v.object({
  type: v.string(),
  time: v.pipe(
    v.string(),
    v.transform((time) => Date.parse(time)),
    v.finite(),
  ),
  outcome: text,
  workspace: text,
  session_id: text,
  host: text,
  event: text,
  tool_name: text,
  source: text,
  hook: text,
  cause: text,
  trust_digest: text,
  duration_ms: v.nullish(v.number()),
});

/** A record's main fields, with `time` in milliseconds, and the line it was read from. */
export type LogEntry = v.InferOutput<typeof RecordSchema> & { readonly line: string };

export interface LogBatch {
  readonly entries: readonly LogEntry[];
  /** How many lines were not records, such as one torn by a crash. */
  readonly damaged: number;
  /** Set once all that has been written so far has been read. */
  readonly caughtUp?: true;
}

/** Reads the rotated logs and then the current one, a chunk at a time. With `follow`, it never ends. */
export function* readLog(stateFolder: string, follow: boolean): Generator<LogBatch> {
  const path = currentLog(stateFolder);
  const idle = function* (): Generator<LogBatch> {
    yield { entries: [], damaged: 0, caughtUp: true };
    if (follow) Bun.sleepSync(POLL_MS);
  };
  for (let lastRead = ""; ; ) {
    // Opened before the others are listed, so that a rotation in between can neither repeat nor lose a file.
    using current = LogFile.open(path);
    for (const rotated of rotatedLogs(stateFolder).filter((name) => name > lastRead)) {
      if (current?.isAt(rotated)) break;
      using file = LogFile.open(rotated);
      if (file) yield* file.read(true);
      lastRead = rotated;
    }
    while (follow && current?.isAt(path)) {
      yield* current.read(false);
      yield* idle();
    }
    if (current) yield* current.read(true);
    if (!follow || !current) yield* idle();
    if (!follow) return;
    lastRead = rotatedLogs(stateFolder).find((name) => current?.isAt(name)) ?? lastRead;
  }
}

/** An open log, which stays readable when it is renamed. */
class LogFile implements Disposable {
  readonly #decoder = new TextDecoder();
  readonly #chunk = new Uint8Array(CHUNK_BYTES);
  /** The start of a line whose end has not been read. */
  #partial = "";

  private constructor(private readonly descriptor: number) {}

  static open(path: string): LogFile | undefined {
    try {
      return new LogFile(openSync(path, "r"));
    } catch (error) {
      if (hasCode(error, "ENOENT")) return undefined;
      throw error;
    }
  }

  isAt(path: string): boolean {
    return statSync(path, { throwIfNoEntry: false })?.ino === fstatSync(this.descriptor).ino;
  }

  /** Reads on to the end. Unless that is `final`, an unfinished line is kept for the next call. */
  *read(final: boolean): Generator<LogBatch> {
    for (let size = readSync(this.descriptor, this.#chunk); size > 0; size = readSync(this.descriptor, this.#chunk)) {
      const lines = this.#decoder.decode(this.#chunk.subarray(0, size), { stream: true }).split("\n");
      lines[0] = this.#partial.length > LONGEST_LINE ? this.#partial : this.#partial + lines[0];
      this.#partial = lines.pop() ?? "";
      yield parseLines(lines);
    }
    if (final) yield parseLines([this.#partial]);
  }

  [Symbol.dispose](): void {
    closeSync(this.descriptor);
  }
}

function parseLines(all: readonly string[]): LogBatch {
  const lines = all.map((line) => line.trim()).filter((line) => line !== "");
  const entries = lines.flatMap((line) => {
    try {
      return { ...v.parse(RecordSchema, JSON.parse(line)), line };
    } catch {
      return [];
    }
  });
  return { entries, damaged: lines.length - entries.length };
}
