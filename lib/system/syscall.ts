import { dlopen, type Pointer, ptr, read } from "bun:ffi";
import { type Architecture, type SyscallName, syscallNumber } from "./syscall-numbers.ts";

export const ARCHITECTURE: Architecture = process.arch === "arm64" ? "arm64" : "x64";

type Argument = number | NodeJS.TypedArray;

interface Libc {
  readonly call: (...words: [number, number, number, number, number, number, number]) => number;
  readonly errno: Pointer;
}

let libc: Libc | undefined;

function loadLibc(): Libc {
  const { symbols } = dlopen("libc.so.6", {
    syscall: { args: ["i64", "i64", "i64", "i64", "i64", "i64", "i64"], returns: "i32" },
    __errno_location: { returns: "ptr" },
  });
  return { call: symbols.syscall, errno: symbols.__errno_location() as Pointer };
}

function word(argument: Argument = 0): number {
  return typeof argument === "number" ? argument : Number(ptr(argument));
}

/** Makes a system call, passing buffers by address. Like the kernel, gives a failure as a negative error number. */
export function syscall(name: SyscallName, ...values: Argument[]): number {
  libc ??= loadLibc();
  const [a, b, c, d, e, f] = values;
  const number = syscallNumber(name, ARCHITECTURE) ?? -1;
  const result = libc.call(number, word(a), word(b), word(c), word(d), word(e), word(f));
  return result === -1 ? -read.i32(libc.errno) : result;
}

/** Turns a failed call's result into an error. */
export function checked(action: string, result: number): number {
  if (result < 0) throw new Error(`${action} failed with errno ${-result}`);
  return result;
}

export function cString(text: string): Uint8Array {
  return Buffer.from(`${text}\0`);
}
