import { type Captured, JSON_LIMIT, STREAM_LIMIT } from "./result.ts";

/** Hashes and counts a whole stream while keeping only its two ends, so that memory stays flat. */
export class Capture {
  readonly #hash = new Bun.SHA256();
  readonly #chunks: Uint8Array[] = [];
  #tail: Uint8Array = new Uint8Array();
  #bytes = 0;
  /** Unknown until the first byte that is not white space. */
  #limit: number | undefined;

  constructor(mayBeJson: boolean) {
    this.#limit = mayBeJson ? undefined : STREAM_LIMIT;
  }

  add(chunk: Uint8Array): void {
    this.#hash.update(chunk);
    if (this.#limit === undefined && this.#bytes < JSON_LIMIT) {
      const first = Buffer.from(chunk).toString().trimStart()[0];
      if (first !== undefined) this.#limit = first === "{" ? JSON_LIMIT : STREAM_LIMIT;
    }
    const room = (this.#limit ?? JSON_LIMIT) - this.#bytes;
    if (room > 0) this.#chunks.push(Buffer.from(chunk.subarray(0, room)));
    if (room < chunk.length)
      this.#tail = Buffer.concat([this.#tail, chunk.subarray(Math.max(room, 0, chunk.length - STREAM_LIMIT))]).subarray(
        -STREAM_LIMIT,
      );
    this.#bytes += chunk.length;
  }

  finish(): Captured {
    const kept = Buffer.concat(this.#chunks);
    const whole = kept.length === this.#bytes;
    return {
      text: kept.toString(),
      tail: Buffer.from(this.#tail).toString(),
      whole,
      bytes: this.#bytes,
      sha256: this.#hash.digest("hex"),
    };
  }
}

export function captureText(text: string): Captured {
  const capture = new Capture(true);
  capture.add(Buffer.from(text));
  return capture.finish();
}
