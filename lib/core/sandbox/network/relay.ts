// Carries a hook's connection through the user's proxy. The hook never learns of the proxy or its password.

import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { type Destination, spell } from "./hosts.ts";

/** A client of HTTP or TLS speaks at once. One that waits for the server is neither. */
const FIRST_BYTES_MS = 1000;
const LARGEST_HEAD = 64 << 10;
const TLS_HANDSHAKE = 0x16;
const REQUEST_LINE = /^([A-Z]+) (\/\S*) (HTTP\/1\.[01])$/;
const OURS_TO_SET = /^(host|connection|content-length|proxy-[\w-]+):/i;

export interface Route {
  readonly destination: Destination;
  readonly httpProxy: string | undefined;
  readonly httpsProxy: string | undefined;
  /** Gives the addresses to which the hook may connect itself. */
  readonly directAddresses: () => Promise<readonly string[]>;
  readonly hold: (socket: Socket) => Socket;
}

/** HTTP and TLS go through their proxies. Anything else goes straight there, as it would outside the sandbox. */
export async function relay(hook: Socket, route: Route): Promise<void> {
  await Promise.race([once(hook, "readable"), Bun.sleep(FIRST_BYTES_MS)]);
  const first: Buffer = hook.read() ?? Buffer.alloc(0);
  if (first.length > 0) hook.unshift(first);
  if (route.httpProxy && /^[A-Z]+ \//.test(first.toString("latin1", 0, 16)))
    return forwardRequest(hook, route.httpProxy, route);

  const far =
    route.httpsProxy && first[0] === TLS_HANDSHAKE ? await tunnel(route.httpsProxy, route) : await direct(route);
  hook.pipe(far).pipe(hook);
  far.on("error", () => hook.destroy());
}

async function direct({ destination: { port }, directAddresses, hold }: Route): Promise<Socket> {
  for (const host of await directAddresses()) {
    const socket = hold(connect({ host, port, allowHalfOpen: true }));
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

function reach(proxy: string, { hold }: Route): { socket: Socket; login: string[] } {
  const { protocol, hostname, port, username, password } = new URL(proxy.includes("://") ? proxy : `http://${proxy}`);
  if (!/^https?:$/.test(protocol)) throw new Error("only an HTTP or HTTPS proxy can carry a list of hosts");
  const place = { host: hostname.replace(/[[\]]/g, ""), port: Number(port) || (protocol === "https:" ? 443 : 80) };
  const tls = (): typeof import("node:tls") => require("node:tls");
  const secret = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  return {
    socket: hold(protocol === "https:" ? tls().connect(place) : connect(place)),
    login: username ? [`Proxy-Authorization: Basic ${secret}`] : [],
  };
}

async function tunnel(proxy: string, route: Route): Promise<Socket> {
  const { socket, login } = reach(proxy, route);
  const place = spell(route.destination);
  writeHead(socket, [`CONNECT ${place} HTTP/1.1`, `Host: ${place}`, ...login]);
  const [status = ""] = await readHead(socket);
  if (!/^HTTP\/1\.[01] 2/.test(status)) throw new Error(`the proxy answered ${status}`);
  return socket;
}

/** One request and no byte more, as the proxy would take whatever follows for a request to any host. */
async function forwardRequest(hook: Socket, proxy: string, route: Route): Promise<void> {
  const [requestLine = "", ...headers] = await readHead(hook);
  const [, method, path, version] = REQUEST_LINE.exec(requestLine) ?? [];
  const isPlain = headers.every((header) => /^[\w-]+:[^\r\n]*$/.test(header) && !/^transfer-encoding:/i.test(header));
  if (!method || !isPlain) throw new Error("a request through a proxy must state its length");
  let remaining = Number(headers.join("\n").match(/^content-length:\s*(\d{1,15})\s*$/im)?.[1] ?? 0);

  const { socket, login } = reach(proxy, route);
  const place = spell(route.destination).replace(/:80$/, "");
  const kept = headers.filter((header) => !OURS_TO_SET.test(header));
  const length = remaining > 0 || method !== "GET" ? [`Content-Length: ${remaining}`] : [];
  writeHead(socket, [
    `${method} http://${place}${path} ${version}`,
    `Host: ${place}`,
    "Connection: close",
    ...length,
    ...login,
    ...kept,
  ]);
  socket.on("error", () => hook.destroy()).pipe(hook);
  hook.on("data", (chunk: Buffer) => {
    const part = chunk.subarray(0, remaining);
    remaining -= part.length;
    if (part.length > 0 && !socket.write(part)) hook.pause();
  });
  socket.on("drain", () => hook.resume());
  hook.resume();
}

function writeHead(socket: Socket, lines: readonly string[]): void {
  socket.write(`${lines.join("\r\n")}\r\n\r\n`, "latin1");
}

/** The lines up to the first empty one. What follows is left unread. */
async function readHead(socket: Socket): Promise<string[]> {
  for (let text = ""; text.length < LARGEST_HEAD && !socket.readableEnded; await once(socket, "readable")) {
    text += (socket.read() as Buffer | null)?.toString("latin1") ?? "";
    const end = text.indexOf("\r\n\r\n");
    if (end < 0) continue;
    if (text.length > end + 4) socket.unshift(Buffer.from(text.slice(end + 4), "latin1"));
    return text.slice(0, end).split("\r\n");
  }
  throw new Error("no HTTP header came");
}
