// Carries a hook's connection through the user's proxy. The hook never learns of the proxy or its password.

import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { messageOf } from "../../../base/errors.ts";
import { type Endpoint, formatEndpoint } from "./hosts.ts";

/** HTTP and TLS clients send at once. A client that is silent for this long speaks another protocol. */
const FIRST_BYTES_MS = 10_000;
/** The ports of FTP, SSH, mail and MySQL, whose clients wait for the server's greeting. */
const SERVER_SPEAKS_FIRST = [21, 22, 25, 110, 143, 587, 3306];
const LARGEST_HEAD = 64 << 10;
const TLS_HANDSHAKE = 0x16;
const REQUEST_LINE = /^([A-Z]+) (\/\S*) (HTTP\/1\.[01])$/;
const OURS_TO_SET = /^(host|connection|content-length|transfer-encoding|proxy-[\w-]+):/i;

/** A fault of the proxy, which the hook sees only as a broken connection. */
export class ProxyError extends Error {}

export interface Route {
  readonly destination: Endpoint;
  readonly httpProxy: string | undefined;
  readonly httpsProxy: string | undefined;
  /** Gives the destination's addresses that the hook may reach without a proxy. */
  readonly directAddresses: () => Promise<readonly string[]>;
  readonly closeWithRun: (socket: Socket) => Socket;
}

/** Sends HTTP and TLS through their proxies. Anything else connects directly, as it would outside the sandbox. */
export async function relay(hook: Socket, route: Route): Promise<void> {
  const patience = SERVER_SPEAKS_FIRST.includes(route.destination.port) ? 0 : FIRST_BYTES_MS;
  await Promise.race([once(hook, "readable"), Bun.sleep(patience)]);
  const first: Buffer = hook.read() ?? Buffer.alloc(0);
  if (first.length > 0) hook.unshift(first);
  if (route.httpProxy && /^[A-Z]+ \//.test(first.toString("latin1", 0, 16)))
    return forwardRequest(hook, route.httpProxy, route);

  const far =
    route.httpsProxy && first[0] === TLS_HANDSHAKE ? await tunnel(route.httpsProxy, route) : await direct(route);
  hook.pipe(far).pipe(hook);
  far.on("error", () => hook.destroy());
}

async function direct({ destination: { port }, directAddresses, closeWithRun }: Route): Promise<Socket> {
  for (const host of await directAddresses()) {
    const socket = closeWithRun(connect({ host, port, allowHalfOpen: true }));
    if (
      await once(socket, "connect").then(
        () => true,
        () => false,
      )
    )
      return socket;
  }
  throw new Error("no address answers");
}

async function reach(proxy: string, { closeWithRun }: Route): Promise<{ socket: Socket; login: string[] }> {
  const { protocol, hostname, port, username, password } = new URL(proxy.includes("://") ? proxy : `http://${proxy}`);
  if (!/^https?:$/.test(protocol)) throw new ProxyError("only an HTTP or HTTPS proxy can carry a list of hosts");
  const place = { host: hostname.replace(/[[\]]/g, ""), port: Number(port) || (protocol === "https:" ? 443 : 80) };
  const tls = (): typeof import("node:tls") => require("node:tls");
  const secret = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  const socket = closeWithRun(protocol === "https:" ? tls().connect(place) : connect(place));
  await once(socket, protocol === "https:" ? "secureConnect" : "connect").catch((error) => {
    throw new ProxyError(messageOf(error));
  });
  return { socket, login: username ? [`Proxy-Authorization: Basic ${secret}`] : [] };
}

async function tunnel(proxy: string, route: Route): Promise<Socket> {
  const { socket, login } = await reach(proxy, route);
  const place = formatEndpoint(route.destination);
  writeHead(socket, [`CONNECT ${place} HTTP/1.1`, `Host: ${place}`, ...login]);
  const [status = ""] = await readHead(socket);
  if (!/^HTTP\/1\.[01] 2/.test(status)) throw new ProxyError(`it answered ${status.slice(0, 80)}`);
  return socket;
}

/** Forwards exactly one request. The proxy would read any further bytes as a new request, which could name any host. */
async function forwardRequest(hook: Socket, proxy: string, route: Route): Promise<void> {
  const [requestLine = "", ...headers] = await readHead(hook);
  const [, method, path, version] = REQUEST_LINE.exec(requestLine) ?? [];
  // TRACE is refused because the answer echoes the request, with the proxy's password.
  if (!method || method === "TRACE" || !headers.every((header) => /^[\w-]+:[^\r\n]*$/.test(header)))
    throw new Error("that is no HTTP request");
  const isChunked = headers.some((header) => /^transfer-encoding:/i.test(header));
  const length = Number(headers.join("\n").match(/^content-length:\s*(\d{1,15})\s*$/im)?.[1] ?? 0);

  const { socket, login } = await reach(proxy, route);
  const place = formatEndpoint(route.destination).replace(/:80$/, "");
  const framing = isChunked
    ? ["Transfer-Encoding: chunked"]
    : length > 0 || method !== "GET"
      ? [`Content-Length: ${length}`]
      : [];
  const kept = headers.filter((header) => !OURS_TO_SET.test(header));
  writeHead(socket, [
    `${method} http://${place}${path} ${version}`,
    `Host: ${place}`,
    "Connection: close",
    ...framing,
    ...login,
    ...kept,
  ]);
  socket.on("error", () => hook.destroy());
  await Promise.all([isChunked ? copyChunks(hook, socket) : copy(hook, socket, length), forwardReply(socket, hook)]);
}

/** Forwards the reply with `Connection: close`, so that the client sends no second request. */
async function forwardReply(proxy: Socket, hook: Socket): Promise<void> {
  const [status = "", ...headers] = await readHead(proxy);
  if (/^\S+ 407/.test(status)) throw new ProxyError(`it answered ${status.slice(0, 80)}`);
  const isInterim = /^\S+ 1/.test(status);
  writeHead(hook, [
    status,
    ...headers.filter((header) => !/^connection:/i.test(header)),
    ...(isInterim ? [] : ["Connection: close"]),
  ]);
  if (isInterim) return forwardReply(proxy, hook);
  proxy.pipe(hook);
}

/** Rewrites each chunk size, so that the proxy cannot parse the body differently than we did. */
async function copyChunks(from: Socket, to: Socket): Promise<void> {
  for (let size = -1; size !== 0; ) {
    size = Number.parseInt(/^[\da-f]{1,12}\b/i.exec(await readUntil(from, "\r\n"))?.[0] ?? "0", 16);
    to.write(`${size.toString(16)}\r\n`);
    await copy(from, to, size);
    if (size > 0) await readUntil(from, "\r\n");
    to.write("\r\n");
  }
}

async function copy(from: Socket, to: Socket, length: number): Promise<void> {
  for (let remaining = length; remaining > 0; ) {
    const chunk = await readSome(from);
    if (chunk.length > remaining) from.unshift(chunk.subarray(remaining));
    if (!to.write(chunk.subarray(0, remaining))) await once(to, "drain");
    remaining -= chunk.length;
  }
}

function writeHead(socket: Socket, lines: readonly string[]): void {
  socket.write(`${lines.join("\r\n")}\r\n\r\n`, "latin1");
}

async function readHead(socket: Socket): Promise<string[]> {
  return (await readUntil(socket, "\r\n\r\n")).split("\r\n");
}

/** Reads up to and including `end`, and leaves the rest unread. */
async function readUntil(socket: Socket, end: string): Promise<string> {
  for (let text = ""; text.length < LARGEST_HEAD; ) {
    text += (await readSome(socket)).toString("latin1");
    const at = text.indexOf(end);
    if (at < 0) continue;
    if (text.length > at + end.length) socket.unshift(Buffer.from(text.slice(at + end.length), "latin1"));
    return text.slice(0, at);
  }
  throw new Error("a line of HTTP is too long");
}

async function readSome(socket: Socket): Promise<Buffer> {
  for (;;) {
    const chunk: Buffer | null = socket.read();
    if (chunk) return chunk;
    if (socket.readableEnded || socket.destroyed) throw new Error("the connection has ended");
    const waiting = new AbortController();
    await Promise.race(["readable", "end", "close"].map((event) => once(socket, event, waiting))).finally(() =>
      waiting.abort(),
    );
  }
}
