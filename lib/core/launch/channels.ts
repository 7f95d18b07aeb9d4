import { close, readAll, writeAll } from "../../base/system/descriptor.ts";

/** The descriptors of a hook's process. The launcher's and bwrap's are closed before the hook's code runs. */
export const CHANNELS = {
  stdin: 0,
  stdout: 1,
  stderr: 2,
  /** From the launcher: the seccomp listener, and whether the hook was started. */
  status: 3,
  /** To the launcher: what to enforce. */
  instructions: 4,
  /** To bwrap: its options. */
  mounts: 5,
  /** To a plugin's process: its code and options. */
  plugin: 6,
  /** From a plugin's process: the verdict it returned. */
  verdict: 7,
} as const;

/** Descriptors from this number up are bwrap's mount handles. bwrap closes them before the hook runs. */
export const FIRST_HANDLE = 8;

/** Reads one of the hook's own channels to its end and closes it. */
export function readChannel(descriptor: number): Buffer {
  const bytes = readAll(descriptor);
  if (descriptor !== CHANNELS.stdin) close(descriptor);
  return bytes;
}

export function writeChannel(descriptor: number, text: string): void {
  writeAll(descriptor, text);
  close(descriptor);
}
