// With full network, a call may proceed on any socket except an unused one from OwnSockets: the socket is either an IP
// socket or unable to connect elsewhere. With less, no bind, listen or connect is left to the kernel, since another
// thread could swap a TCP socket in under the same descriptor number.

import { setStatusFlags } from "../../../base/system/descriptor.ts";
import { makeNode } from "../../../base/system/file-changes.ts";
import { lstat } from "../../../base/system/files.ts";
import {
  AF_UNIX,
  AT_FDCWD,
  EACCES,
  EADDRINUSE,
  EAGAIN,
  ECONNREFUSED,
  EEXIST,
  EINVAL,
  ENOENT,
  O_CLOEXEC,
  O_NONBLOCK,
  S_IFSOCK,
  SIZEOF_SOCKADDR_UN,
  SOCK_SEQPACKET,
  SOCK_STREAM,
  SOCK_TYPE_MASK,
} from "../../../base/system/kernel.ts";
import { decodeName } from "../../../base/system/names.ts";
import { withDescriptor } from "../../../base/system/open-path.ts";
import type { StoppedSyscall, SyscallAnswer } from "../../../base/system/stopped-call.ts";
import { LATER, PROCEED, PROCEED_AND_WAIT } from "../../../base/system/stopped-call.ts";
import { isScratch } from "../cage/policy.ts";
import { LISTENING } from "../refusals/refusal.ts";
import type { OwnSockets } from "./own-sockets.ts";
import type { SyscallHandler } from "./supervised-run.ts";
import { handOver, performCreation } from "./supervised-run.ts";

export const createSocket: SyscallHandler = (call, [family, type], run) => {
  if ((family | 0) === AF_UNIX) return handOver(call, run.sockets.create(type), type);
  if (run.facts.policy.network === true) return PROCEED;
  const isTcp = (type & SOCK_TYPE_MASK) === SOCK_STREAM;
  return isTcp ? run.network.create(call, family | 0, type) : handOver(call, run.sockets.create(SOCK_SEQPACKET), type);
};

/** A Unix socket is already listening once it is bound. Listening on any other socket is refused. */
export const listenOnSocket: SyscallHandler = (call, [descriptor], run) => {
  if (run.sockets.addressOf(call.pathOf(descriptor | 0))) return 0;
  run.refusals.noteHost(LISTENING);
  return -EACCES;
};

export const bindSocket: SyscallHandler = (call, [descriptor, at, length], run) => {
  const { sockets } = run;
  const type = sockets.unusedType(call.pathOf(descriptor | 0));
  // Libraries bind an IP socket to test for IPv6, so report success. A real server is refused at `listen`.
  if (type === undefined) return run.facts.policy.network === true ? PROCEED : 0;
  const address = readAddress(call, at, length);
  if (!address) return -EINVAL;

  let key = address.name;
  if (address.isPath) {
    const { real, failure } = run.locate(call, AT_FDCWD, address.name, false);
    const { permissions, policy, isTrial } = run.facts;
    if (failure || !permissions.mayReplace(real) || (isTrial && !isScratch(real, policy))) return failure ?? -EACCES;
    // This node is only a marker: `connectSocket` finds the listener by its inode.
    const made = performCreation(call, () => makeNode(real, S_IFSOCK | 0o777));
    if (made < 0) return made === -EEXIST ? -EADDRINUSE : made;
    key = keyOf(real);
  } else if (isListening(sockets, key, type)) return -EADDRINUSE;
  return exchange(call, descriptor | 0, () => sockets.listen(key, type, address.bytes));
};

export const connectSocket: SyscallHandler = (call, [descriptor, at, length], run) => {
  const { sockets } = run;
  const type = sockets.unusedType(call.pathOf(descriptor | 0));
  if (type === undefined)
    return run.facts.policy.network === true
      ? PROCEED_AND_WAIT
      : run.network.connect(call, descriptor | 0, at, length | 0);
  const address = readAddress(call, at, length);
  if (!address) return -EINVAL;

  let key = address.name;
  if (address.isPath) {
    const { real, kind, failure } = run.locate(call, AT_FDCWD, address.name, true);
    if (kind === "absent" || run.facts.permissions.granted(real) === "none") return failure ?? -ENOENT;
    key = keyOf(real);
  }
  return exchange(call, descriptor | 0, () => sockets.connect(key, type));
};

/** Gives the address that the hook bound, not the listener's real one. Servers pass it on to their clients. */
export const nameSocket: SyscallHandler = (call, [descriptor, at, lengthAt], run) => {
  const address = run.sockets.addressOf(call.pathOf(descriptor | 0));
  const room = address && call.readBytes(lengthAt, 4)?.readUInt32LE();
  if (!address || room === undefined) return PROCEED;
  return (
    call.writeBytes(at, address.subarray(0, room)) ||
    call.writeBytes(lengthAt, new Uint8Array(Uint32Array.of(address.length).buffer))
  );
};

interface Address {
  readonly bytes: Buffer;
  /** A path, or an abstract name with its leading NUL. */
  readonly name: string;
  readonly isPath: boolean;
}

function readAddress(call: StoppedSyscall, at: number, length: number): Address | undefined {
  const bytes = length > 2 && length <= SIZEOF_SOCKADDR_UN ? call.readBytes(at, length) : undefined;
  if (bytes?.readUInt16LE() !== AF_UNIX) return undefined;
  if (bytes[2] === 0) return { bytes, name: bytes.toString("latin1", 2), isPath: false };
  const ended = Buffer.concat([bytes, Buffer.of(0)]);
  const end = ended.indexOf(0, 2);
  return { bytes: ended.subarray(0, end + 1), name: decodeName(ended, 2, end), isPath: true };
}

function keyOf(path: string): string {
  const status = lstat(path);
  return `${status?.dev}:${status?.ino}`;
}

function isListening(sockets: OwnSockets, key: string, type: number): boolean {
  return withDescriptor(sockets.connect(key, type), () => 0) !== -ECONNREFUSED;
}

/** Puts a new socket in the place of the caller's, with the same flags. */
function exchange(call: StoppedSyscall, descriptor: number, open: () => number): SyscallAnswer {
  const { flags } = call.stateOf(descriptor);
  const result = withDescriptor(open(), (socket) => {
    setStatusFlags(socket, flags & O_NONBLOCK);
    return Math.min(call.give(socket, (flags & O_CLOEXEC) !== 0, descriptor), 0);
  });
  return result === -EAGAIN && !(flags & O_NONBLOCK) ? LATER : result;
}
