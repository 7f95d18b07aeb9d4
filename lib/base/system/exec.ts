import { SIG_SETMASK, SIGPIPE, SIGXFSZ } from "./kernel.ts";
import { addressOf, syscall } from "./syscall.ts";

/** Executes another program in this process, with default signal handling. Returns only on failure, with -errno. */
export function replaceProcess(argv: readonly string[], environment: Readonly<Record<string, string>>): number {
  // Bun ignores these two, and an ignored signal stays ignored across execve(2).
  for (const signal of [SIGPIPE, SIGXFSZ]) syscall("rt_sigaction", signal, new Uint8Array(32), 0, 8);
  syscall("rt_sigprocmask", SIG_SETMASK, new Uint8Array(8), 0, 8);
  const variables = Object.entries(environment).map(([name, value]) => `${name}=${value}`);
  return syscall("execve", argv[0], stringArray(argv), stringArray(variables));
}

/** A C array of strings. Pointers and text share one buffer, so the garbage collector cannot free the text early. */
function stringArray(strings: readonly string[]): Buffer {
  let offset = (strings.length + 1) * 8;
  const buffer = Buffer.alloc(offset + Buffer.byteLength(strings.join("\0")) + 1);
  const address = addressOf(buffer);
  strings.forEach((text, index) => {
    buffer.writeBigUInt64LE(BigInt(address + offset), index * 8);
    offset += buffer.write(text, offset) + 1;
  });
  return buffer;
}
