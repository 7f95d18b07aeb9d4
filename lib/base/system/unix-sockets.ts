import { close } from "./descriptor.ts";
import {
  AF_UNIX,
  EAGAIN,
  EPROTOTYPE,
  MSG_CMSG_CLOEXEC,
  O_CLOEXEC,
  O_NONBLOCK,
  SCM_RIGHTS,
  SIZEOF_SOCKADDR_UN,
  SO_PEERCRED,
  SOCK_DGRAM,
  SOCK_STREAM,
  SOL_SOCKET,
  SOMAXCONN,
} from "./kernel.ts";
import { withDescriptor } from "./open-path.ts";
import { readProcessFile } from "./process-facts.ts";
import { addressOf, checked, struct, syscall } from "./syscall.ts";

export function makeSocketPair(type = SOCK_STREAM): [number, number] {
  const ends = new Int32Array(2);
  checked("making a socket pair", syscall("socketpair", AF_UNIX, type | O_CLOEXEC, 0, ends));
  return [ends[0] ?? -1, ends[1] ?? -1];
}

/** Gives a non-blocking socket that listens at `path` or is connected to it, or a negative errno. */
export function openUnixSocket(role: "bind" | "connect", type: number, path: string): number {
  const socket = syscall("socket", AF_UNIX, type | O_CLOEXEC | O_NONBLOCK, 0);
  if (socket < 0) return socket;
  const address = Buffer.alloc(SIZEOF_SOCKADDR_UN);
  address.writeUInt16LE(AF_UNIX);
  address.write(path, 2);
  const failure =
    syscall(role, socket, address, address.length) || (role === "bind" ? syscall("listen", socket, SOMAXCONN) : 0);
  if (failure) close(socket);
  return failure || socket;
}

/** Whether a program has a socket bound at `path`. Asking with a datagram socket tells that without disturbing it. */
export function isBoundAt(path: string): boolean {
  return [0, -EPROTOTYPE].includes(withDescriptor(openUnixSocket("connect", SOCK_DGRAM, path), () => 0));
}

/** Whether a program has a socket with this abstract name, which starts with a NUL. */
export function isAbstractNameBound(name: string): boolean {
  return readProcessFile(process.pid, "net/unix")?.includes(` ${name.replaceAll("\0", "@")}\n`) === true;
}

/** Gives a non-blocking socket for the next connection, or a negative errno. */
export function acceptConnection(listener: number): number {
  return syscall("accept4", listener, 0, 0, O_CLOEXEC | O_NONBLOCK);
}

/** The process that connected the other end, or that listens there. It is 0 if we cannot see that process. */
export function peerOf(socket: number): number {
  const credentials = new Int32Array(3);
  syscall("getsockopt", socket, SOL_SOCKET, SO_PEERCRED, credentials, Int32Array.of(credentials.byteLength));
  return credentials[0] ?? 0;
}

/** Sends all of `bytes`, waiting up to `patienceMs` in total for room. Gives 0 or a negative errno. */
export function sendPatiently(socket: number, bytes: Buffer, patienceMs: number): number {
  for (let [rest, waited] = [bytes, 0]; rest.length > 0; ) {
    const sent = syscall("write", socket, rest, rest.length);
    if (sent >= 0) rest = rest.subarray(sent);
    else if (sent === -EAGAIN && waited++ < patienceMs) Bun.sleepSync(1);
    else return sent;
  }
  return 0;
}

/** A `sendmsg` message that carries the descriptor put in `slot`, with the one byte of data that cmsg(3) requires. */
export function messageForDescriptor(): { message: BigUint64Array; slot: Int32Array } {
  const control = new Int32Array([20, 0, SOL_SOCKET, SCM_RIGHTS, -1, 0]);
  return { message: messageOver(Buffer.from(" "), control), slot: control.subarray(4, 5) };
}

/** Receives once from a socket: some text, and the descriptor that came with it, if one did. */
export function receiveMessage(socket: number): { text: string; descriptor: number | undefined } {
  const [data, control] = [Buffer.allocUnsafe(1024), new Int32Array(6)];
  const length = syscall("recvmsg", socket, messageOver(data, control), MSG_CMSG_CLOEXEC);
  return {
    text: data.toString("utf8", 0, Math.max(length, 0)),
    descriptor: control[3] === SCM_RIGHTS ? control[4] : undefined,
  };
}

/** Holds the buffers of the last message while the kernel has only their addresses. */
const inFlight: unknown[] = [];

function messageOver(data: Buffer, control: Int32Array): BigUint64Array {
  const vector = struct(addressOf(data), data.length);
  const message = struct(0, 0, addressOf(vector), 1, addressOf(control), control.byteLength, 0);
  inFlight.splice(0, 4, data, control, vector, message);
  return message;
}
