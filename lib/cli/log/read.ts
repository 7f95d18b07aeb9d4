import { closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import { constants, gunzipSync } from "node:zlib";
import * as v from "valibot";
import { attempt, hasCode } from "../../base/errors.ts";
import { readRegularFile } from "../../base/system/files.ts";
import { currentLog, nextRotatedLog, type RotatedLog, rotatedLogs } from "../../core/state/log-files.ts";

const CHUNK_BYTES = 1 << 16;
/** Far longer than any record, whose longest fields come from a hook file. */
const LONGEST_LINE = 8 << 20;
/** Far above the size at which a log is rotated. */
const LARGEST_UNPACKED = 64 << 20;
const POLL_MS = 200;

const text = v.nullish(v.string());

/** The fields that `log` uses. Lenient, so that records from a later version are still shown. */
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
  for (let lastRead = 0; ; ) {
    using current = LogFile.open(path);
    const { number } = nextRotatedLog(stateFolder);
    // If the log was rotated since it was opened, start again, or it would be read twice under two numbers.
    if (current && !current.isAt(path)) continue;
    for (const rotated of rotatedLogs(stateFolder)) {
      if (rotated.number > lastRead && rotated.number < number) yield* readRotated(rotated);
    }
    while (follow && current?.isAt(path)) {
      yield* current.read(false);
      yield* idle();
    }
    if (current) yield* current.read(true);
    if (!follow || !current) yield* idle();
    if (!follow) return;
    lastRead = current ? number : number - 1;
  }
}

/** Opens the plain file first. It is deleted only once the compressed file exists, so this order cannot miss both. */
function* readRotated({ path, compressedPath }: RotatedLog): Generator<LogBatch> {
  using plain = LogFile.open(path);
  const packed = readRegularFile(compressedPath, LARGEST_UNPACKED)?.bytes;
  const bytes = packed && unpack(packed);
  if (packed && !bytes) yield { entries: [], damaged: 1 };
  if (bytes && !plain?.startsWith(bytes)) yield parseLines(bytes.toString().split("\n"));
  if (plain) yield* plain.read(true);
}

function unpack(packed: Buffer): Buffer | undefined {
  // With this flag, a file that was cut short gives what it has.
  return attempt(() => gunzipSync(packed, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: LARGEST_UNPACKED }));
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

  startsWith(bytes: Buffer): boolean {
    const own = Buffer.alloc(bytes.length);
    return bytes.equals(own.subarray(0, readSync(this.descriptor, own, 0, own.length, 0)));
  }

  /** Reads to the end of the file. Unless `final`, an unfinished last line is kept for the next call. */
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
