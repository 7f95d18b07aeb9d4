// A hook's IP sockets are real ones in the machine's own network, since Landlock has no network namespace to offer.
// These filters keep everyone else away from them.

import { lockFilter, setOption, stopSending } from "../../../base/system/ip-sockets.ts";
import {
  BPF_JEQ,
  BPF_JSET,
  BPF_LD_ABS,
  BPF_LDB_ABS,
  BPF_RET,
  IP_OPTIONS,
  IPPROTO_IP,
  SKF_NET_OFF,
} from "../../../base/system/kernel.ts";
import type { Instruction } from "../seccomp/bpf.ts";
import { encodeProgram } from "../seccomp/bpf.ts";

const [DROP, KEEP] = [0, 0xffffffff];
const [TCP_FLAGS_AT, SYN] = [13, 2];
export const SECRET_BYTES = 16;
/** IP options that carry a secret: a no-op, then a "record route" that is full, so that the kernel leaves it alone. */
const CARRIER = Buffer.of(1, 7, 3 + SECRET_BYTES, 4 + SECRET_BYTES);
const SECRET_AT = SKF_NET_OFF + 20 + CARRIER.length;

/** Makes a TCP socket drop every new connection that does not carry `secret`. Gives 0 or a negative errno. */
export function admitOnly(listener: number, secret: Buffer): number {
  const words = Array.from({ length: SECRET_BYTES / 4 }, (_, index) => index * 4);
  const comparisons = words.flatMap((at): Instruction[] => [
    [BPF_LD_ABS, SECRET_AT + at],
    [BPF_JEQ, secret.readUInt32BE(at), 1, 0],
    [BPF_RET, DROP],
  ]);
  const program: Instruction[] = [
    [BPF_LDB_ABS, TCP_FLAGS_AT],
    [BPF_JSET, SYN, 0, comparisons.length],
    ...comparisons,
    [BPF_RET, KEEP],
  ];
  return lockFilter(listener, encodeProgram(program));
}

/** Puts `secret` in each IPv4 packet of a socket. Only a packet capture could show it to another process. */
export function carrySecret(socket: number, secret: Buffer): number {
  return setOption(socket, IPPROTO_IP, IP_OPTIONS, Buffer.concat([CARRIER, secret]));
}

/** Makes a UDP socket unable to send or receive, for good. Programs need one to list interfaces or to hold a port. */
export function silence(socket: number): number {
  stopSending(socket);
  return lockFilter(socket, encodeProgram([[BPF_RET, DROP]]));
}
