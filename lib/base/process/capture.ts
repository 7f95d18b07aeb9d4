import { type Captured, JSON_LIMIT, STREAM_LIMIT } from "./result.ts";

/** Hashes and counts a whole stream while keeping only its start and what may be a verdict, so memory stays flat. */
export class Capture {
  readonly #hash = new Bun.SHA256();
  readonly #head: Buffer[] = [];
  readonly #json: Buffer[] = [];
  #bytes = 0;
  #isFinished = false;
  /** Where the first line that opens with a brace starts. */
  #jsonStart: number | undefined;
  /** How the previous chunk ended, to detect a line start across chunks. */
  #before: "nothing" | "newline" | "text" = "nothing";

  constructor(private readonly mayBeJson: boolean) {}

  /** Drops whatever comes after `finish`. */
  add(bytes: Uint8Array): void {
    if (this.#isFinished) return;
    const chunk = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#hash.update(chunk);
    if (this.#bytes < STREAM_LIMIT) this.#head.push(Buffer.from(chunk.subarray(0, STREAM_LIMIT - this.#bytes)));
    if (this.mayBeJson) this.#jsonStart ??= this.#findBrace(chunk);
    if (this.#jsonStart !== undefined) {
      const [from, to] = [Math.max(0, this.#jsonStart - this.#bytes), this.#jsonStart + JSON_LIMIT - this.#bytes];
      if (to > 0) this.#json.push(Buffer.from(chunk.subarray(from, to)));
    }
    this.#bytes += chunk.length;
  }

  finish(): Captured {
    this.#isFinished = true;
    return {
      text: Buffer.concat(this.#head).toString(),
      whole: this.#bytes <= STREAM_LIMIT,
      json: Buffer.concat(this.#json).toString(),
      jsonIsWhole: this.#bytes - (this.#jsonStart ?? this.#bytes) <= JSON_LIMIT,
      bytes: this.#bytes,
      sha256: this.#hash.digest("hex"),
    };
  }

  #findBrace(chunk: Buffer): number | undefined {
    // Only at the very start may white space come before the brace.
    const opening = this.#before === "nothing" ? chunk.toString().trimStart()[0] : undefined;
    const atOnce = opening === "{" || (this.#before === "newline" && chunk[0] === 0x7b);
    const index = atOnce ? chunk.indexOf("{") : chunk.indexOf("\n{") + 1 || -1;
    if (this.#before !== "nothing" || opening !== undefined) this.#before = chunk.at(-1) === 0x0a ? "newline" : "text";
    return index < 0 ? undefined : this.#bytes + index;
  }
}

export function captureText(text: string): Captured {
  const capture = new Capture(true);
  if (text) capture.add(Buffer.from(text));
  return capture.finish();
}
