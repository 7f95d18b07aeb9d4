// Messages on a non-blocking socket, each led by its length.

import { readSome, waitFor, writeSome } from "./descriptor.ts";
import { EAGAIN, POLLIN, POLLOUT } from "./kernel.ts";

const HEADER_BYTES = 4;

/** Gives false if the other side has gone, or has not taken the whole message within `patienceMs`. */
export function sendFrame(socket: number, content: string | Uint8Array, patienceMs: number): boolean {
  const frame = Buffer.concat([Buffer.alloc(HEADER_BYTES), Buffer.from(content)]);
  frame.writeUInt32LE(frame.length - HEADER_BYTES);
  return transferAll(socket, POLLOUT, frame, patienceMs);
}

/** Gives `undefined` if the other side has gone, or has not sent a whole message within `patienceMs`. */
export function receiveFrame(socket: number, patienceMs: number): Buffer | undefined {
  const header = Buffer.alloc(HEADER_BYTES);
  if (!transferAll(socket, POLLIN, header, patienceMs)) return undefined;
  const content = Buffer.allocUnsafe(header.readUInt32LE());
  return transferAll(socket, POLLIN, content, patienceMs) ? content : undefined;
}

function transferAll(socket: number, direction: number, bytes: Buffer, patienceMs: number): boolean {
  const end = performance.now() + patienceMs;
  for (let rest = bytes; rest.length > 0; ) {
    const count = direction === POLLIN ? readSome(socket, rest) : writeSome(socket, rest);
    const leftMs = end - performance.now();
    if (count > 0) rest = rest.subarray(count);
    else if (count === -EAGAIN && leftMs > 0) waitFor([socket], direction, leftMs);
    else return false;
  }
  return true;
}
