import { AF_INET, AF_INET6 } from "../../../base/system/kernel.ts";
import type { Endpoint } from "./hosts.ts";

const [SIZEOF_SOCKADDR_IN, SIZEOF_SOCKADDR_IN6] = [16, 28];
const IPV4_IN_IPV6 = Buffer.from("00000000000000000000ffff", "hex");

/** An address in canonical form. An IPv4-mapped IPv6 address is given as IPv4. */
export function formatAddress(bytes: Buffer): string {
  if (bytes.length === 4 || bytes.subarray(0, 12).equals(IPV4_IN_IPV6)) return bytes.subarray(-4).join(".");
  const groups = bytes.toString("hex").match(/.{4}/g) ?? [];
  return new URL(`http://[${groups.join(":")}]`).hostname.slice(1, -1);
}

export function bytesOfAddress(address: string): Buffer {
  if (!address.includes(":")) return Buffer.from(address.split(".").map(Number));
  // The URL parser rewrites any IPv6 address as hexadecimal groups, with no dotted IPv4 part.
  const halves = new URL(`http://[${address.replace(/%.*/, "")}]`).hostname.slice(1, -1).split("::");
  const [head = "", tail = ""] = halves.map((half) =>
    half
      .split(":")
      .filter(Boolean)
      .map((group) => group.padStart(4, "0"))
      .join(""),
  );
  return Buffer.from(head + tail.padStart(32 - head.length, "0"), "hex");
}

/** Reads a `struct sockaddr_in` or `sockaddr_in6`. */
export function readSocketAddress(bytes: Buffer): Endpoint | undefined {
  const family = bytes.length >= SIZEOF_SOCKADDR_IN ? bytes.readUInt16LE() : 0;
  const address =
    family === AF_INET ? bytes.subarray(4, 8) : family === AF_INET6 && bytes.length >= 24 && bytes.subarray(8, 24);
  return address ? { host: formatAddress(address), port: bytes.readUInt16BE(2) } : undefined;
}

export function writeSocketAddress({ host, port }: Endpoint, family: number): Buffer {
  const address = bytesOfAddress(host);
  const bytes = Buffer.alloc(family === AF_INET ? SIZEOF_SOCKADDR_IN : SIZEOF_SOCKADDR_IN6);
  bytes.writeUInt16LE(family);
  bytes.writeUInt16BE(port, 2);
  if (family === AF_INET) address.copy(bytes, 4);
  else (address.length === 4 ? Buffer.concat([IPV4_IN_IPV6, address]) : address).copy(bytes, 8);
  return bytes;
}
