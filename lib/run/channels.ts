import { checked, syscall } from "../system/syscall.ts";

/** The descriptors of a hook's process. The backend closes its three before the hook's code runs. */
export const CHANNELS = {
  stdin: 0,
  stdout: 1,
  stderr: 2,
  /** From the backend: whether the hook was reached. */
  status: 3,
  /** To the backend: what to enforce. */
  plan: 4,
  /** To the backend: the seccomp program. */
  filter: 5,
  /** To a plugin's process: its code and options. */
  plugin: 6,
  /** From a plugin's process: the verdict it returned. */
  verdict: 7,
} as const;

/** The descriptors from here on are handles for the backend, which closes them too. */
export const FIRST_HANDLE = 8;

const EINTR = 4;

// These two serve the hook's side. They call the kernel directly because loading node:fs costs a third of a start.

/** Reads a descriptor to its end and closes it, unless it is stdin. */
export function readChannel(descriptor: number): Buffer {
  const chunks: Uint8Array[] = [];
  for (;;) {
    const chunk = Buffer.allocUnsafe(1 << 16);
    const count = syscall("read", descriptor, chunk, chunk.length);
    if (count === -EINTR) continue;
    if (checked("reading from hookcage", count) === 0) break;
    chunks.push(chunk.subarray(0, count));
  }
  if (descriptor !== CHANNELS.stdin) syscall("close", descriptor);
  return Buffer.concat(chunks);
}

/** Writes `text` to a descriptor and closes it. */
export function writeChannel(descriptor: number, text: string): void {
  let rest = Buffer.from(text);
  while (rest.length > 0) {
    const count = syscall("write", descriptor, rest, rest.length);
    if (count !== -EINTR) rest = rest.subarray(checked("writing to hookcage", count));
  }
  syscall("close", descriptor);
}
