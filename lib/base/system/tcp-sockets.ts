import { setStatusFlags } from "./descriptor.ts";
import { O_CLOEXEC, O_NONBLOCK, SIZEOF_SOCKADDR_STORAGE, SOCK_STREAM } from "./kernel.ts";
import { syscall } from "./syscall.ts";

/** Gives a descriptor or a negative errno. Of `flags`, only `O_NONBLOCK` counts. */
export function makeTcpSocket(family: number, flags: number): number {
  return syscall("socket", family, SOCK_STREAM | O_CLOEXEC | (flags & O_NONBLOCK), 0);
}

/** Connects without waiting, then restores `flags`, because another process may share the socket's flags. */
export function startConnecting(socket: number, address: Uint8Array, flags: number): number {
  setStatusFlags(socket, O_NONBLOCK);
  const result = syscall("connect", socket, address, address.length);
  setStatusFlags(socket, flags & O_NONBLOCK);
  return result;
}

export function localPortOf(socket: number): number {
  const address = Buffer.alloc(SIZEOF_SOCKADDR_STORAGE);
  syscall("getsockname", socket, address, Uint32Array.of(address.length));
  return address.readUInt16BE(2);
}
