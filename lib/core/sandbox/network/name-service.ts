// As much of DNS over TCP (RFC 1035) as a resolver needs in order to learn a name's addresses.

import type { Socket } from "node:net";
import { bytesOfAddress } from "./addresses.ts";

const HEADER_BYTES = 12;
const [TYPE_A, TYPE_AAAA] = [1, 28];
/** Header flags of a recursive answer: NOERROR and NXDOMAIN. */
const [FOUND, NO_SUCH_NAME] = [0x8180, 0x8183];
const MOST_ADDRESSES = 16;

/** Gives a name's addresses, or none if the name is unknown or not allowed. */
export type Resolve = (name: string) => Promise<readonly string[]>;

export function serveNames(socket: Socket, resolve: Resolve): void {
  let unread: Buffer = Buffer.alloc(0);
  socket.on("data", async (chunk: Buffer) => {
    socket.pause();
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= 2 && unread.length >= 2 + unread.readUInt16BE()) {
      const query = unread.subarray(2, 2 + unread.readUInt16BE());
      unread = unread.subarray(2 + query.length);
      const reply = await replyTo(query, resolve);
      if (!reply) return void socket.destroy();
      await new Promise((written) => socket.write(Buffer.concat([words(reply.length), reply]), written));
    }
    socket.resume();
  });
}

async function replyTo(query: Buffer, resolve: Resolve): Promise<Buffer | undefined> {
  const labels: string[] = [];
  let at = HEADER_BYTES;
  for (let length = query[at]; length; length = query[at]) {
    labels.push(query.toString("latin1", at + 1, at + 1 + length));
    at += length + 1;
  }
  if (at + 5 > query.length) return undefined;
  const [name, type] = [labels.join(".").toLowerCase(), query.readUInt16BE(at + 1)];
  const asksAddress = (type === TYPE_A || type === TYPE_AAAA) && /^[\w.-]{1,253}$/.test(name);
  const addresses = asksAddress ? (await resolve(name)).map(bytesOfAddress) : [];
  const answers = addresses.filter(({ length }) => length === (type === TYPE_A ? 4 : 16)).slice(0, MOST_ADDRESSES);
  return Buffer.concat([
    words(query.readUInt16BE(), addresses.length > 0 ? FOUND : NO_SUCH_NAME, 1, answers.length, 0, 0),
    query.subarray(HEADER_BYTES, at + 5),
    // Each record has a pointer to the question's name, class IN, and a TTL of 0 so that it is not cached.
    ...answers.flatMap((address) => [words(0xc000 + HEADER_BYTES, type, 1, 0, 0, address.length), address]),
  ]);
}

function words(...values: number[]): Buffer {
  return Buffer.from(Uint16Array.from(values).buffer).swap16();
}
