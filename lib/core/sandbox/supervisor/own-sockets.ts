import { basename, join } from "node:path";
import { close, open } from "../../../base/system/descriptor.ts";
import { readLink, realPath, unlink } from "../../../base/system/files.ts";
import { ECONNREFUSED, EMFILE, O_NONBLOCK, O_PATH, SOCK_TYPE_MASK } from "../../../base/system/kernel.ts";
import { openRealPath, pathOfDescriptor, withDescriptor } from "../../../base/system/open-path.ts";
import { makeSocketPair, openUnixSocket } from "../../../base/system/unix-sockets.ts";

/** Each listener costs hookcage a descriptor until the run ends. */
const MOST_LISTENERS = 256;
const MOST_UNUSED_SOCKETS = 10_000;

/**
 * The Unix sockets of one run. A hook never holds a socket that is free to connect: it gets one end of a closed pair,
 * which we swap for a listening or connected socket. Listeners have no name on disk. So a hook can connect only to its
 * own listeners, and no other process can reach those.
 */
export class OwnSockets {
  /** The type of each socket that is not yet bound or connected, keyed by its name in /proc. */
  readonly #unused = new Map<string, number>();
  /** A handle on each listener, keyed by the address that the hook bound it to. */
  readonly #listeners = new Map<string, number>();
  readonly #addresses = new Map<string, Buffer>();

  constructor(private readonly privateFolder: string) {}

  create(type: number): number {
    const [socket, peer] = makeSocketPair(type & (SOCK_TYPE_MASK | O_NONBLOCK));
    close(peer);
    if (this.#unused.size === MOST_UNUSED_SOCKETS) this.#unused.delete(this.#unused.keys().next().value ?? "");
    this.#unused.set(nameOf(socket), type & SOCK_TYPE_MASK);
    return socket;
  }

  /** The type of the socket that /proc calls `name`, if we created it and it is not yet bound or connected. */
  unusedType(name: string | number): number | undefined {
    return this.#unused.get(String(name));
  }

  addressOf(name: string | number): Buffer | undefined {
    return this.#addresses.get(String(name));
  }

  /** Gives a listening socket that `connect` finds under `key`, or a negative errno. */
  listen(key: string, type: number, address: Buffer): number {
    const earlier = this.#listeners.get(key);
    if (earlier !== undefined) close(earlier);
    else if (this.#listeners.size === MOST_LISTENERS) return -EMFILE;
    this.#listeners.delete(key);

    const path = join(this.privateFolder, `socket-${crypto.randomUUID()}`);
    // Bind through a handle on the folder, because an address has room for only 108 bytes.
    const socket = withDescriptor(openRealPath(realPath(this.privateFolder)), (folder) =>
      openUnixSocket("bind", type, join(pathOfDescriptor(folder), basename(path))),
    );
    if (socket < 0) return socket;
    this.#listeners.set(key, open(path, O_PATH));
    unlink(path);
    this.#addresses.set(nameOf(socket), address);
    return socket;
  }

  /** Gives a socket that is connected to the listener under `key`, or a negative errno. */
  connect(key: string, type: number): number {
    const listener = this.#listeners.get(key);
    return listener === undefined ? -ECONNREFUSED : openUnixSocket("connect", type, pathOfDescriptor(listener));
  }

  close(): void {
    this.#listeners.forEach(close);
  }
}

function nameOf(socket: number): string {
  return readLink(pathOfDescriptor(socket));
}
