// With full network, a call may proceed on any socket except an unused one from OwnSockets: the socket is either an IP
// socket or unable to connect elsewhere. With less, no bind, listen or connect is left to the kernel, since another
// thread could swap a TCP socket in under the same descriptor number.

import { isAbsolute } from "node:path";
import { setStatusFlags } from "../../../base/system/descriptor.ts";
import { makeNode } from "../../../base/system/file-changes.ts";
import { lstat, realPath } from "../../../base/system/files.ts";
import { makeRouteSocket } from "../../../base/system/ip-sockets.ts";
import {
  AF_NETLINK,
  AF_UNIX,
  AT_FDCWD,
  EACCES,
  EADDRINUSE,
  EAGAIN,
  ECONNREFUSED,
  EEXIST,
  EINVAL,
  ENETUNREACH,
  ENOENT,
  O_CLOEXEC,
  O_NONBLOCK,
  S_IFSOCK,
  SIZEOF_SOCKADDR_UN,
  SOCK_SEQPACKET,
} from "../../../base/system/kernel.ts";
import { decodeName } from "../../../base/system/names.ts";
import { openRealPath, pathOfDescriptor, withDescriptor } from "../../../base/system/open-path.ts";
import type { StoppedSyscall, SyscallAnswer } from "../../../base/system/stopped-call.ts";
import { LATER, PROCEED, PROCEED_AND_WAIT } from "../../../base/system/stopped-call.ts";
import { isAbstractNameBound, isBoundAt, makeSocketPair, openUnixSocket } from "../../../base/system/unix-sockets.ts";
import { isScratch } from "../cage/policy.ts";
import { SENDING_UDP } from "../refusals/refusal.ts";
import type { SyscallHandler } from "./supervised-run.ts";
import { handOver, perform, performCreation } from "./supervised-run.ts";

const ABSTRACT_SOCKET = "connect to a Unix socket that has no path";

export const createSocket: SyscallHandler = (call, [family, type], run) => {
  if ((family | 0) === AF_UNIX) return handOver(call, run.sockets.create(type), type);
  if (run.facts.policy.network === true) return PROCEED;
  if ((family | 0) === AF_NETLINK) return handOver(call, makeRouteSocket(type), type);
  return run.network.create(call, family | 0, type);
};

/** A pair of packet sockets keeps messages apart as datagram sockets do, but can send to no third socket. */
export const createDatagramPair: SyscallHandler = (call, [, type, , at]) => {
  const given = makeSocketPair(SOCK_SEQPACKET | (type & O_NONBLOCK)).map((end) => handOver(call, end, type));
  return Math.min(...given, 0) || call.writeBytes(at, new Uint8Array(Int32Array.from(given).buffer));
};

/** A Unix socket is already listening once it is bound. */
export const listenOnSocket: SyscallHandler = (call, [descriptor, backlog], run) => {
  const name = String(call.pathOf(descriptor | 0));
  return run.sockets.addressOf(name) ? 0 : run.network.listen(name, backlog | 0);
};

/** A hook's UDP socket can send nothing in any case. Stopping the call only lets us report that. */
export const sendMessage: SyscallHandler = (call, [descriptor], run) => {
  if (!run.networkInUse?.isUdp(String(call.pathOf(descriptor | 0)))) return PROCEED;
  run.refusals.noteCall(SENDING_UDP);
  return -ENETUNREACH;
};

export const bindSocket: SyscallHandler = (call, [descriptor, at, length], run) => {
  const { sockets } = run;
  const type = sockets.unusedType(call.pathOf(descriptor | 0));
  if (type === undefined)
    return run.facts.policy.network === true ? PROCEED : run.network.bind(call, descriptor | 0, at, length | 0);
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
  }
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

  const target = address.isPath ? run.locate(call, AT_FDCWD, address.name, true) : undefined;
  const isVisible = !target || (target.kind !== "absent" && run.facts.permissions.granted(target.real) !== "none");
  const key = target ? keyOf(target.real) : address.name;
  if (isVisible && sockets.hasListener(key)) return exchange(call, descriptor | 0, () => sockets.connect(key, type));

  // A path in /tmp that the hook's own /tmp lacks may be a socket in the real one.
  const real = target?.kind === "absent" && isAbsolute(address.name) ? realPath(address.name) : target?.real;
  if (real && run.facts.policy.sockets.includes(real))
    return exchange(call, descriptor | 0, () => atSocket(call, real, (path) => openUnixSocket("connect", type, path)));
  if (real && atSocket(call, real, isBoundAt) === true) run.refusals.noteSocket(call, real);
  // X11's clients try an abstract name that looks like a path, and then that path.
  if (!target && !address.name.startsWith("\0/") && isAbstractNameBound(address.name))
    run.refusals.noteCall(ABSTRACT_SOCKET);
  return isVisible ? -ECONNREFUSED : (target.failure ?? -ENOENT);
};

/** Uses another program's socket through a handle, so that no link is followed and a long path fits. */
function atSocket<Result>(call: StoppedSyscall, real: string, use: (path: string) => Result): Result | number {
  return perform(call, () => withDescriptor(openRealPath(real), (handle) => use(pathOfDescriptor(handle))));
}

/** Gives the address that the hook bound, not the listener's real one. Servers pass it on to their clients. */
export const nameSocket: SyscallHandler = (call, [descriptor, at, lengthAt], run) => {
  const name = String(call.pathOf(descriptor | 0));
  const address = run.sockets.addressOf(name) ?? run.networkInUse?.addressOf(name);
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
  return `${status?.dev} ${status?.ino} ${status?.birthtimeMs}`;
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
