import { dlopen, type Pointer, ptr, read } from "bun:ffi";
import { PATH_MAX } from "./kernel.ts";
import { decodeName, encodeName, hasEscapes } from "./names.ts";
import { type Architecture, type SyscallName, syscallNumber } from "./syscall-numbers.ts";

export const ARCHITECTURE: Architecture = process.arch === "arm64" ? "arm64" : "x64";

type Argument = number | string | NodeJS.TypedArray;

interface Libc {
  readonly syscall: (...words: [number, number, number, number, number, number, number]) => number;
  readonly realpath: (path: Uint8Array, resolved: Uint8Array) => unknown;
  readonly errno: () => number;
}

let loaded: Libc | undefined;

function libc(): Libc {
  if (loaded) return loaded;
  const { symbols } = dlopen("libc.so.6", {
    syscall: { args: ["i64", "i64", "i64", "i64", "i64", "i64", "i64"], returns: "i32" },
    realpath: { args: ["ptr", "ptr"], returns: "ptr" },
    __errno_location: { returns: "ptr" },
  });
  const errnoAddress = symbols.__errno_location() as Pointer;
  loaded = { syscall: symbols.syscall, realpath: symbols.realpath, errno: () => read.i32(errnoAddress) };
  return loaded;
}

/**
 * An array's stable address. A small array's bytes move when its ArrayBuffer is created, which the JIT may do at any
 * time. Reading `buffer` first forces that move now.
 */
export function addressOf({ buffer, byteOffset }: NodeJS.TypedArray): number {
  return Number(ptr(buffer)) + byteOffset;
}

/** Keeps the last call's buffers from being collected while only their addresses are in use. */
const inUse: NodeJS.TypedArray[] = [];

/** Buffers for a call's strings. A call has at most one string in its first two arguments, and one in the rest. */
const strings = [Buffer.allocUnsafe(PATH_MAX + 8), Buffer.allocUnsafe(PATH_MAX + 8)] as const;

/** Overlong text is cut just past `PATH_MAX`, and text with a NUL is emptied, so that the kernel refuses both. */
function cString(text: string, buffer: Buffer): Buffer {
  const length = !hasEscapes(text)
    ? buffer.write(text, 0, PATH_MAX + 4)
    : encodeName(text).copy(buffer, 0, 0, PATH_MAX + 4);
  buffer[text.includes("\0") ? 0 : length] = 0;
  return buffer;
}

function word(value: string | NodeJS.TypedArray, position: number): number {
  const buffer = typeof value === "string" ? cString(value, strings[position < 2 ? 0 : 1]) : value;
  inUse[position] = buffer;
  return addressOf(buffer);
}

/**
 * Makes a system call, passing paths and buffers by address. Like the kernel, gives a failure as a negative errno.
 * Avoids arrays and loops, because it runs hundreds of times before the JIT compiles it.
 */
export function syscall(
  name: SyscallName,
  a: Argument = 0,
  b: Argument = 0,
  c: Argument = 0,
  d: Argument = 0,
  e: Argument = 0,
): number {
  const { syscall: call, errno } = loaded ?? libc();
  const result = call(
    syscallNumber(name, ARCHITECTURE) ?? -1,
    typeof a === "number" ? a : word(a, 0),
    typeof b === "number" ? b : word(b, 1),
    typeof c === "number" ? c : word(c, 2),
    typeof d === "number" ? d : word(d, 3),
    typeof e === "number" ? e : word(e, 4),
    0,
  );
  return result === -1 ? -errno() : result;
}

/** A call whose arguments are all numbers already. */
type PlainCall = readonly [name: SyscallName, a: number, b: number, c: number];

/**
 * Makes the call `first`, which gives a descriptor. If that succeeds, stores the descriptor in `slot`, makes `second`
 * and closes the descriptor. Gives 0, or the negative errno of the call that failed. Nothing is allocated between the
 * calls, because the garbage collector opens files and must not run there.
 */
export function syscallsInOneGo(first: PlainCall, slot: Int32Array, second: PlainCall): number {
  const { syscall: call, errno } = libc();
  const [[, a, b, c], [, d, e, f]] = [first, second];
  const all = (one: number, other: number, closing: number): number => {
    const descriptor = call(one, a, b, c, 0, 0, 0);
    if (descriptor < 0) return descriptor;
    slot[0] = descriptor;
    const result = call(other, d, e, f, 0, 0, 0);
    call(closing, descriptor, 0, 0, 0, 0, 0);
    return result;
  };
  const numberOf = (name: SyscallName): number => syscallNumber(name, ARCHITECTURE) ?? -1;
  // A function's first run allocates, so warm it up with a harmless call.
  all(numberOf("getpid"), numberOf("getpid"), numberOf("getpid"));
  return all(numberOf(first[0]), numberOf(second[0]), numberOf("close")) < 0 ? -errno() : 0;
}

/** An absolute path with every link resolved, or `undefined` if any part of it is absent or out of reach. */
export function resolveLinks(path: string): string | undefined {
  const [input, output] = strings;
  return libc().realpath(cString(path, input), output) ? decodeName(output, 0, output.indexOf(0)) : undefined;
}

/** Turns a failed call's result into an error like those of node:fs, with a `code`. */
export function checked(action: string, result: number): number {
  if (result >= 0) return result;
  const util: typeof import("node:util") = require("node:util");
  const [code, meaning] = util.getSystemErrorMap().get(result) ?? [`errno ${-result}`, "failed"];
  throw Object.assign(new Error(`${code}: ${meaning}, ${action}`), { code });
}

/** A C structure whose fields are all 64 bits wide. */
export function struct(...fields: number[]): BigUint64Array {
  return new BigUint64Array(fields.map(BigInt));
}
