import { open, readSome, setStatusFlags } from "./descriptor.ts";
import {
  AF_INET,
  AF_NETLINK,
  BPF_RET,
  IPPROTO_TCP,
  NETLINK_ROUTE,
  O_CLOEXEC,
  O_NONBLOCK,
  O_RDONLY,
  SHUT_WR,
  SIZEOF_SOCKADDR_STORAGE,
  SIZEOF_TCP_MD5SIG,
  SO_ATTACH_FILTER,
  SO_LOCK_FILTER,
  SOCK_TYPE_MASK,
  SOL_SOCKET,
  TCP_MD5SIG_EXT,
  TCP_MD5SIG_FLAG_PREFIX,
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

export function setOption(socket: number, level: number, name: number, value: NodeJS.TypedArray): number {
  return syscall("setsockopt", socket, level, name, value, value.byteLength);
}

export function isOptionOn(socket: number, level: number, name: number): boolean {
  const value = new Int32Array(1);
  return syscall("getsockopt", socket, level, name, value, Int32Array.of(value.byteLength)) === 0 && value[0] !== 0;
}

/** A classic BPF program of one instruction, which drops every packet. */
const DROP_ALL = Uint32Array.of(BPF_RET, 0);

/** Makes a UDP socket unable to send or receive, for good. Gives 0 or a negative errno. */
export function silence(socket: number): number {
  // On a socket that is not connected, this call reports an error but takes effect.
  syscall("shutdown", socket, SHUT_WR);
  const failure = setOption(socket, SOL_SOCKET, SO_ATTACH_FILTER, struct(1, addressOf(DROP_ALL)));
  return failure || setOption(socket, SOL_SOCKET, SO_LOCK_FILTER, Int32Array.of(1));
}

/**
 * Makes a TCP socket sign its packets with `key`, and drop all that are not signed with it (RFC 2385). This applies to
 * every peer with the IP version of `anyAddress`, which is a socket address. Gives 0 or a negative errno.
 */
export function requireSignature(socket: number, anyAddress: Buffer, key: Buffer): number {
  // `struct tcp_md5sig`: the address, then flags, the prefix's length, the key's length, an interface and the key.
  const option = Buffer.alloc(SIZEOF_TCP_MD5SIG);
  anyAddress.copy(option);
  option[SIZEOF_SOCKADDR_STORAGE] = TCP_MD5SIG_FLAG_PREFIX;
  option.writeUInt16LE(key.length, SIZEOF_SOCKADDR_STORAGE + 2);
  key.copy(option, SIZEOF_SOCKADDR_STORAGE + 8);
  return setOption(socket, IPPROTO_TCP, TCP_MD5SIG_EXT, option);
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
