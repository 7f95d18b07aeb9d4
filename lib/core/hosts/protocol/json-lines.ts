import { isRecord, recallJson } from "../../../base/json.ts";
import { close, open, readSome } from "../../../base/system/descriptor.ts";
import { ENOENT, ENOTDIR, O_NONBLOCK, O_RDONLY } from "../../../base/system/kernel.ts";
import { statusOf } from "../../../base/system/status.ts";
import { checked } from "../../../base/system/syscall.ts";

const CHUNK = 1 << 18;
const NEWLINE = 0x0a;

/** The JSON objects on the lines of a file's first `size` bytes, last first. A missing file has none. */
export function* recordsFromEnd(path: string, size = Number.POSITIVE_INFINITY): Generator<Record<string, unknown>> {
  for (const line of linesFromEnd(path, size)) {
    // The agent may be halfway through writing the last line.
    const record = recallJson(line);
    if (isRecord(record)) yield record;
  }
}

/** The first `cwd` near the start of a file. */
export function firstCwdIn(path: string): string | undefined {
  const [, text] = /"cwd":("(?:[^"\\]|\\.)*")/.exec([...linesFromEnd(path, 1 << 14)].reverse().join("\n")) ?? [];
  return recallJson<string>(text);
}

function* linesFromEnd(path: string, size: number): Generator<string> {
  const descriptor = open(path, O_RDONLY | O_NONBLOCK);
  if (descriptor === -ENOENT || descriptor === -ENOTDIR) return;
  checked(`open '${path}'`, descriptor);
  try {
    /** The end of a line that starts in an earlier chunk. */
    let rest: Buffer[] = [];
    for (let end = Math.min(size, statusOf(descriptor).size); end > 0; end -= CHUNK) {
      const buffer = Buffer.allocUnsafe(Math.min(CHUNK, end));
      let chunk = buffer.subarray(0, checked(`read '${path}'`, readSome(descriptor, buffer, end - buffer.length)));
      for (let at = chunk.lastIndexOf(NEWLINE); at >= 0; at = chunk.lastIndexOf(NEWLINE)) {
        yield Buffer.concat([chunk.subarray(at + 1), ...rest]).toString();
        [chunk, rest] = [chunk.subarray(0, at), []];
      }
      rest.unshift(chunk);
    }
    yield Buffer.concat(rest).toString();
  } finally {
    close(descriptor);
  }
}
