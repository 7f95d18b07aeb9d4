import { HookcageError } from "../../../base/errors.ts";
import { readAll } from "../../../base/system/descriptor.ts";
import { AT_FDCWD, EACCES, ENOEXEC, O_CLOEXEC } from "../../../base/system/kernel.ts";
import { encodeName } from "../../../base/system/names.ts";
import { pathOfDescriptor, withDescriptor } from "../../../base/system/open-path.ts";
import type { StoppedSyscall } from "../../../base/system/stopped-call.ts";
import { PROCEED } from "../../../base/system/stopped-call.ts";
import { isExecutable, isPlainlySystem } from "./reads.ts";
import { followDetour, redirect } from "./redirect.ts";
import type { SyscallHandler } from "./supervised-run.ts";
import { handOver } from "./supervised-run.ts";

/** How much of a file the kernel reads to find its `#!` line. */
const HEADER_BYTES = 256;
const POINTER_BYTES = 8;
const MOST_ARGUMENTS = 1 << 14;

/**
 * Starts a program from the bytes in the hook's view. The kernel would read the `#!` line from the disk, so we parse it
 * and restart the call with the interpreter. The interpreter's read of the script is then served like any other.
 */
export const execute: SyscallHandler = (call, [from, address, argvAddress], run) => {
  const text = call.readText(address);
  // A /proc/self/fd path is how this handler restarts the call for a binary that it has handed over.
  if (typeof text === "number" || /^(\/proc\/self\/fd\/\d+)?$/.test(text) || isPlainlySystem(text, run)) return PROCEED;
  const [target, view] = [run.locate(call, from, text, true), run.viewOf(call)];
  run.refusals.noteRead(call, target, "open");
  // Landlock would refuse to run a program created after its rules were made, so run a copy in memory.
  const { lacksRule, permissions } = run.facts;
  const needsCopy = target.status?.isFile() && lacksRule?.(target.real) && permissions.granted(target.real) === "write";
  if (!needsCopy && !target.isVirtual && !target.detour) return PROCEED;
  if (!needsCopy && (!target.isVirtual || target.kind !== "file")) return followDetour(target, address, view);
  const open = (): number => (needsCopy ? run.openCopy(call, target) : view.open(target.path));
  if (!isExecutable(open())) return -EACCES;

  const header = String(
    withDescriptor(open(), (file) => readAll(file, HEADER_BYTES, HEADER_BYTES).toString("latin1", 0, HEADER_BYTES)),
  );
  if (header.startsWith("\x7fELF")) {
    const descriptor = handOver(call, open(), O_CLOEXEC);
    return descriptor < 0 ? descriptor : redirect(address, pathOfDescriptor(descriptor));
  }
  // As in execve(2): the interpreter, then at most one argument. On ENOEXEC, a shell runs the file as a script.
  const [, interpreter, argument] = /^#![ \t]*([^ \t\n\0]+)[ \t]*([^\n\0]*?)[ \t]*(?:[\n\0]|$)/.exec(header) ?? [];
  if (!interpreter) return -ENOEXEC;
  const rest = readPointers(call, argvAddress).slice(1);

  return (place) => {
    const words = [interpreter, ...(argument ? [argument] : [])].map((word) =>
      place(Buffer.from(`${word}\0`, "latin1")),
    );
    const script = (from | 0) === AT_FDCWD ? address : place(encodeName(`${target.path}\0`));
    const argv = place(new Uint8Array(new BigUint64Array([...words, script, ...rest, 0].map(BigInt)).buffer));
    return new Map([
      [address, words[0] ?? 0],
      [argvAddress, argv],
    ]);
  };
};

function readPointers(call: StoppedSyscall, address: number): number[] {
  const pointers: number[] = [];
  for (;;) {
    const pointer = Number(
      call.readBytes(address + pointers.length * POINTER_BYTES, POINTER_BYTES)?.readBigUInt64LE() ?? 0,
    );
    if (pointer === 0) return pointers;
    pointers.push(pointer);
    if (pointers.length > MOST_ARGUMENTS)
      throw new HookcageError(`it gives an approved script more than ${MOST_ARGUMENTS} arguments`);
  }
}
