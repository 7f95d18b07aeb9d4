import { HookcageError } from "../errors.ts";
import { readAll, writeAll } from "./descriptor.ts";

// process.stdin and process.stdout load Node's stream classes, which takes longer than the rest of an event.

/** @throws HookcageError as soon as there is more than `limit` bytes. */
export function readStdin(limit: number): Buffer {
  const bytes = readAll(0, limit);
  if (bytes.length > limit) throw new HookcageError(`standard input is larger than the limit of ${limit >> 20} MiB`);
  return bytes;
}

/** Returns only when all is written, so that exiting cannot cut an answer short. */
export function print(text: string): void {
  if (text) writeAll(1, text);
}

export function printError(text: string): void {
  if (text) writeAll(2, text);
}

/** Prints what a command has to say, and gives its exit code. */
export function printReply({ stdout, stderr, exitCode }: { stdout: string; stderr: string; exitCode: number }): number {
  print(stdout);
  printError(stderr);
  return exitCode;
}

export function printJson(value: unknown): void {
  print(`${JSON.stringify(value)}\n`);
}
