// The kernel's side of supervising: see seccomp_unotify(2).
import { basename } from "node:path";

import { tryReadLink, tryReadText } from "./files.ts";
import {
  AT_FDCWD,
  EFAULT,
  EINTR,
  ENAMETOOLONG,
  ENOENT,
  O_CLOEXEC,
  PATH_MAX,
  SECCOMP_ADDFD_FLAG_SETFD,
  SECCOMP_IOCTL_NOTIF_ADDFD,
  SECCOMP_IOCTL_NOTIF_ID_VALID,
  SECCOMP_IOCTL_NOTIF_RECV,
  SECCOMP_IOCTL_NOTIF_SEND,
  SECCOMP_IOCTL_NOTIF_SET_FLAGS,
  SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP,
  SECCOMP_USER_NOTIF_FLAG_CONTINUE,
} from "./kernel.ts";
import { decodeName } from "./names.ts";
import { addressOf, syscall } from "./syscall.ts";

/** Lets the kernel make the call, under its own rules. Another thread can change the arguments first. */
export const PROCEED = "proceed";
/** Like `PROCEED`, for a call that may block and that a signal must be able to interrupt. */
export const PROCEED_AND_WAIT = "proceed and wait";
/** The call would block, and is to be tried again shortly. */
export const LATER = "later";

/**
 * Restarts the call with new arguments, given as a map from each old address to its replacement.
 * `place` copies bytes into the caller's memory, and gives their address there.
 */
export type NewArguments = (place: (bytes: Uint8Array) => number) => ReadonlyMap<number, number>;

/** A result, a negative errno, or one of the above. */
export type SyscallAnswer = number | typeof PROCEED | typeof PROCEED_AND_WAIT | typeof LATER | NewArguments;

// The structures that are exchanged on every call, as 32-bit words.
const notification = new Uint32Array(20);
const response = new Int32Array(6);
const [localVector, remoteVector] = [new Uint32Array(4), new Uint32Array(4)];
const text = Buffer.allocUnsafe(PATH_MAX);
const [NOTIFICATION, RESPONSE, LOCAL, REMOTE, TEXT] = [notification, response, localVector, remoteVector, text].map(
  addressOf,
) as [number, number, number, number, number];
/** How much of a string is read at once. Most paths fit, and the size divides a page. */
const PIECE_BYTES = 512;
const WORD = 2 ** 32;

/** Retries on EINTR: each request waits for a lock, and a signal to us interrupts the wait. */
function request(listener: number, kind: number, argument: number | Uint32Array): number {
  for (;;) {
    const result = syscall("ioctl", listener, kind, argument);
    if (result !== -EINTR) return result;
  }
}

/** Sets whether a stopped call and its answer stay on one processor, which shortens the round trip (Linux 6.6+). */
export function shareProcessor(listener: number, isShared: boolean): void {
  request(listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS, isShared ? SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP : 0);
}

/** Whether the kernel can give a caller a descriptor (Linux 5.9+). If it can, a made-up call ID gets ENOENT. */
export function canGiveDescriptors(listener: number): boolean {
  return request(listener, SECCOMP_IOCTL_NOTIF_ADDFD, new Uint32Array([0, 0, 0, listener, 0, 0])) === -ENOENT;
}

/** A system call of another process, stopped by its seccomp filter until we answer. */
export class StoppedSyscall {
  readonly #id = [notification[0] ?? 0, notification[1] ?? 0] as const;
  /** The calling thread's ID, in our PID namespace. */
  readonly pid = notification[2] ?? 0;
  readonly number = notification[4] ?? 0;
  readonly instructionPointer = wordAt(6);
  /** The arguments as pointers or sizes. For an `int`, apply `| 0`, which is exact whatever the upper half holds. */
  readonly args: readonly number[] = [wordAt(8), wordAt(10), wordAt(12), wordAt(14), wordAt(16), wordAt(18)];

  /** The second argument with all its 64 bits, which a file's size needs. It is rounded past 2 ** 53. */
  readonly size = (notification[10] ?? 0) + ((notification[11] ?? 0) | 0) * WORD;

  #program: string | undefined;

  private constructor(private readonly listener: number) {}

  /** The next call, or `undefined` if its caller was killed meanwhile. Blocks if the listener is not readable. */
  static receive(listener: number): StoppedSyscall | undefined {
    notification.fill(0);
    const result = request(listener, SECCOMP_IOCTL_NOTIF_RECV, NOTIFICATION);
    return result < 0 ? undefined : new StoppedSyscall(listener);
  }

  /** The name of the caller's executable. hookcage's own counts as "bun", since in a hook it runs plugins. */
  get program(): string {
    if (this.#program === undefined) {
      const path = String(tryReadLink(`/proc/${this.pid}/exe`));
      this.#program = path === process.execPath ? "bun" : basename(path);
    }
    return this.#program;
  }

  /** Whether the caller still waits. If not, its pid may have been reused, so discard whatever was read from it. */
  isWaiting(): boolean {
    return request(this.listener, SECCOMP_IOCTL_NOTIF_ID_VALID, new Uint32Array(this.#id)) === 0;
  }

  /** Compares only the first three arguments, which are enough to identify any call that can block. */
  isSameAs(number: number, args: readonly number[]): boolean {
    return number === this.number && [0, 1, 2].every((index) => args[index] === this.args[index]);
  }

  answer(result: number | typeof PROCEED): void {
    response.fill(0);
    response[0] = this.#id[0];
    response[1] = this.#id[1];
    if (result === PROCEED) response[5] = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    else response[result < 0 ? 4 : 2] = result;
    request(this.listener, SECCOMP_IOCTL_NOTIF_SEND, RESPONSE);
  }

  /** Copies our descriptor into the caller, as number `replaces` if that is set. Gives the copy's number. */
  give(descriptor: number, closeOnExec: boolean, replaces?: number): number {
    const flags = replaces === undefined ? 0 : SECCOMP_ADDFD_FLAG_SETFD;
    const addition = new Uint32Array([...this.#id, flags, descriptor, replaces ?? 0, closeOnExec ? O_CLOEXEC : 0]);
    return request(this.listener, SECCOMP_IOCTL_NOTIF_ADDFD, addition);
  }

  /** Our own copy of a C string, or a negative errno. */
  readText(address: number): string | number {
    // A piece at a time, since the next page may not be mapped.
    for (let have = 0; have < PATH_MAX; ) {
      const wanted = Math.min(PIECE_BYTES - ((address + have) % PIECE_BYTES), PATH_MAX - have);
      const count = transferMemory("process_vm_readv", this.pid, TEXT + have, address + have, wanted);
      if (count <= 0) return count || -EFAULT;
      const end = text.indexOf(0, have);
      have += count;
      if (end >= 0 && end < have) return decodeName(text, 0, end);
    }
    return -ENAMETOOLONG;
  }

  readBytes(address: number, length: number): Buffer | undefined {
    const bytes = Buffer.alloc(length + 1).subarray(0, length);
    return transferMemory("process_vm_readv", this.pid, addressOf(bytes), address, length) === length
      ? bytes
      : undefined;
  }

  /** Gives 0 or a negative errno. */
  writeBytes(address: number, bytes: Uint8Array): number {
    if (bytes.length === 0) return 0;
    const written =
      this.isWaiting() && transferMemory("process_vm_writev", this.pid, addressOf(bytes), address, bytes.length);
    return written === bytes.length ? 0 : -EFAULT;
  }

  /** The path of one of the caller's descriptors, as the caller sees it. For AT_FDCWD, its working folder. */
  pathOf(descriptor: number): string | number {
    return tryReadLink(descriptor === AT_FDCWD ? `/proc/${this.pid}/cwd` : `/proc/${this.pid}/fd/${descriptor}`);
  }

  /** The open flags and the position of one of the caller's descriptors. */
  stateOf(descriptor: number): { flags: number; position: number } {
    const [, position, flags = "0"] =
      /^pos:\s(\d+)\nflags:\s(\d+)/.exec(tryReadText(`/proc/${this.pid}/fdinfo/${descriptor}`) ?? "") ?? [];
    return { flags: Number.parseInt(flags, 8), position: Number(position) };
  }
}

export function transferMemory(
  call: "process_vm_readv" | "process_vm_writev",
  pid: number,
  local: number,
  remote: number,
  length: number,
): number {
  fillVector(localVector, local, length);
  fillVector(remoteVector, remote, length);
  return syscall(call, pid, LOCAL, 1, REMOTE, 1);
}

function fillVector(vector: Uint32Array, address: number, length: number): void {
  vector[0] = address;
  vector[1] = address / WORD;
  vector[2] = length;
}

/** Reads a 64-bit value. An upper half too large for an address is dropped, so that the lower half is never rounded. */
function wordAt(index: number): number {
  const [low, high] = [notification[index] ?? 0, (notification[index + 1] ?? 0) | 0];
  return Math.abs(high) < 1 << 20 ? low + high * WORD : low;
}
