import { open, readSome, setStatusFlags } from "./descriptor.ts";
import {
  AF_INET,
  AF_NETLINK,
  NETLINK_ROUTE,
  O_CLOEXEC,
  O_NONBLOCK,
  O_RDONLY,
  SHUT_WR,
  SIZEOF_SOCKADDR_STORAGE,
  SO_ATTACH_FILTER,
  SO_LOCK_FILTER,
  SOCK_TYPE_MASK,
  SOL_SOCKET,
} from "./kernel.ts";
import { withDescriptor } from "./open-path.ts";
import { addressOf, struct, syscall } from "./syscall.ts";

/** Gives a descriptor or a negative errno. `type` is a socket's type, with or without `O_NONBLOCK`. */
export function makeIpSocket(family: number, type: number): number {
  return syscall("socket", family, (type & (SOCK_TYPE_MASK | O_NONBLOCK)) | O_CLOEXEC, 0);
}

/** A socket for asking the kernel about the machine's addresses, which is bound already. Or a negative errno. */
export function makeRouteSocket(type: number): number {
  const socket = syscall("socket", AF_NETLINK, (type & (SOCK_TYPE_MASK | O_NONBLOCK)) | O_CLOEXEC, NETLINK_ROUTE);
  if (socket >= 0) bindTo(socket, new Uint8Array(Uint32Array.of(AF_NETLINK, 0, 0).buffer));
  return socket;
}

export function bindTo(socket: number, address: Uint8Array): number {
  return syscall("bind", socket, address, address.length);
}

export function startListening(socket: number, backlog: number): number {
  return syscall("listen", socket, backlog);
}

/** Makes every later send fail. On a socket that is not connected, the call reports an error but takes effect. */
export function stopSending(socket: number): void {
  syscall("shutdown", socket, SHUT_WR);
}

export function setOption(socket: number, level: number, name: number, value: NodeJS.TypedArray): number {
  return syscall("setsockopt", socket, level, name, value, value.byteLength);
}

export function isOptionOn(socket: number, level: number, name: number): boolean {
  const value = new Int32Array(1);
  return syscall("getsockopt", socket, level, name, value, Int32Array.of(value.byteLength)) === 0 && value[0] !== 0;
}

/** Has a classic BPF program judge each packet that reaches a socket. Nobody can remove or replace it afterwards. */
export function lockFilter(socket: number, filter: Uint8Array): number {
  const failure = setOption(socket, SOL_SOCKET, SO_ATTACH_FILTER, struct(filter.length / 8, addressOf(filter)));
  // Reading `filter` here keeps it from being collected during the call above.
  return failure || setOption(socket, SOL_SOCKET, SO_LOCK_FILTER, Int32Array.of(filter.length));
}

/** Whether the TCP socket with this inode number is listening. */
export function isListening(inode: number, family: number): boolean {
  // The table starts with the listeners, and the rest of it is slow to read. So read it a line at a time.
  const piece = Buffer.alloc(128);
  const search = (table: number): boolean => {
    for (let text = "", count = 1; count > 0; ) {
      count = readSome(table, piece);
      const lines = (text + piece.toString("latin1", 0, Math.max(count, 0))).split("\n");
      text = lines.pop() ?? "";
      for (const [, , , state, , , , , , number] of lines.map((line) => line.trim().split(/\s+/))) {
        if (state !== "0A" && state !== "st") return false;
        if (Number(number) === inode) return true;
      }
    }
    return false;
  };
  return withDescriptor(open(family === AF_INET ? "/proc/net/tcp" : "/proc/net/tcp6", O_RDONLY), search) === true;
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
