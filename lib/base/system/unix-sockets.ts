import { close } from "./descriptor.ts";
import {
  AF_UNIX,
  MSG_CMSG_CLOEXEC,
  O_CLOEXEC,
  O_NONBLOCK,
  SCM_RIGHTS,
  SIZEOF_SOCKADDR_UN,
  SOCK_STREAM,
  SOL_SOCKET,
  SOMAXCONN,
} from "./kernel.ts";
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

/** Passes a descriptor over a socket, with one byte of data as cmsg(3) requires. */
export function sendDescriptor(socket: number, descriptor: number): void {
  const control = new Int32Array([20, 0, SOL_SOCKET, SCM_RIGHTS, descriptor, 0]);
  checked("sending a descriptor", transferMessage("sendmsg", socket, Buffer.from(" "), control, 0));
}

/** Receives once from a socket: some text, and the descriptor that came with it, if one did. */
export function receiveMessage(socket: number): { text: string; descriptor: number | undefined } {
  const [data, control] = [Buffer.allocUnsafe(1024), new Int32Array(6)];
  const length = transferMessage("recvmsg", socket, data, control, MSG_CMSG_CLOEXEC);
  return {
    text: data.toString("utf8", 0, Math.max(length, 0)),
    descriptor: control[3] === SCM_RIGHTS ? control[4] : undefined,
  };
}

/** Holds the buffers of a message while the kernel has only their addresses. */
const inFlight: unknown[] = [];

function transferMessage(
  call: "sendmsg" | "recvmsg",
  socket: number,
  data: Buffer,
  control: Int32Array,
  flags: number,
): number {
  const vector = struct(addressOf(data), data.length);
  inFlight.splice(0, 3, data, control, vector);
  return syscall(call, socket, struct(0, 0, addressOf(vector), 1, addressOf(control), control.byteLength, 0), flags);
}
