// Which hosts a list in a `network` grant opens.

import { BlockList, isIP } from "node:net";
import { LOOPBACK_ADDRESSES, parseHostEntry, patternCovers } from "./host-entries.ts";

export interface Endpoint {
  /** A name in lower case, or an address. */
  readonly host: string;
  readonly port: number;
}

/** Ranges that are not on the internet: this machine, local networks, and addresses that translate into them. */
const PRIVATE = `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16
  224.0.0.0/3 ::/96 64:ff9b:1::/48 fc00::/7 fe80::/9 ff00::/8`;

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIP(address) === 6 ? "ipv6" : "ipv4";
}

function isInSubnet(address: string, subnet: string): boolean {
  const [start = "", bits = "128"] = subnet.split("/");
  if (!/^\d+$/.test(bits) || !isIP(start) || !isIP(address) || familyOf(start) !== familyOf(address)) return false;
  const list = new BlockList();
  list.addSubnet(start, Math.min(Number(bits), isIP(start) === 6 ? 128 : 32), familyOf(start));
  return list.check(address, familyOf(address));
}

/** Whether a connection to a name or an address stays on this machine. */
export function isLoopback(host: string): boolean {
  return /^(127(\.\d+){3}|0\.0\.0\.0|::1?|(.*\.)?localhost)$/.test(host);
}

export function isPrivateAddress(address: string): boolean {
  return PRIVATE.split(/\s+/).some((subnet) => isInSubnet(address, subnet));
}

/** Addresses are compared as subnets, since an address has many spellings and `no_proxy` may name a subnet. */
function accepts(pattern: string, host: string): boolean {
  if (!isIP(host)) return patternCovers(pattern, host);
  return (pattern === "localhost" ? LOOPBACK_ADDRESSES : [pattern]).some((subnet) => isInSubnet(host, subnet));
}

/** Whether a list allows a host and port. With no `port`, whether it allows any port of the host. */
export function listOpens(list: readonly string[], host: string, port?: number): boolean {
  return list
    .map(parseHostEntry)
    .some((entry) => accepts(entry.pattern, host) && (entry.port ?? port) === (port ?? entry.port));
}

/** Whether `no_proxy` exempts a destination. As in curl, a name there also covers its subdomains. */
export function skipsProxy(noProxy: string, { host, port }: Endpoint): boolean {
  const entries = noProxy.split(/[\s,]+/).map((entry) => entry.replace(/^\*?\./, ""));
  return entries.includes("*") || listOpens([...entries, ...entries.map((entry) => `*.${entry}`)], host, port);
}

export function formatEndpoint({ host, port }: Endpoint): string {
  return `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
}
