import { join } from "node:path";
import { close, open } from "../../../base/system/descriptor.ts";
import { makePrivateFolder, readLink, unlink } from "../../../base/system/files.ts";
import { EADDRINUSE, EMFILE, O_NONBLOCK, O_PATH, SOCK_TYPE_MASK } from "../../../base/system/kernel.ts";
import { pathOfDescriptor, withDescriptor } from "../../../base/system/open-path.ts";
import { sha256 } from "../../../base/system/sha256.ts";
import { isBoundAt, makeSocketPair, openUnixSocket } from "../../../base/system/unix-sockets.ts";

/** Each listener leaves a file in hookcage's state folder until the run ends. */
const MOST_LISTENERS = 10_000;
const MOST_UNUSED_SOCKETS = 10_000;

/**
 * The Unix sockets of one run. A hook never holds a socket that is free to connect: it gets one end of a closed pair,
 * which we swap for a listening or connected socket. The listeners of one hook file's hooks are really bound in a folder
 * that no hook can reach, under a name that we derive from the address that the hook gave.
 */
export class OwnSockets {
  /** The type of each socket that is not yet bound or connected, keyed by its name in /proc. */
  readonly #unused = new Map<string, number>();
  readonly #addresses = new Map<string, Buffer>();
  /** The keys of this run's listeners. */
  readonly #keys = new Set<string>();

  constructor(private readonly listenersFolder: string) {}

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

  hasListener(key: string): boolean {
    return this.#at(key, isBoundAt) === true;
  }

  /** Gives a listening socket that `connect` finds under `key`, or a negative errno. */
  listen(key: string, type: number, address: Buffer): number {
    if (this.#addresses.size === MOST_LISTENERS) return -EMFILE;
    if (this.hasListener(key)) return -EADDRINUSE;
    makePrivateFolder(this.listenersFolder);
    this.#at(key, unlink);
    const socket = this.#at(key, (path) => openUnixSocket("bind", type, path));
    if (socket < 0) return socket;
    this.#keys.add(key);
    this.#addresses.set(nameOf(socket), address);
    return socket;
  }

  /** Gives a socket that is connected to the listener under `key`, or a negative errno. */
  connect(key: string, type: number): number {
    return this.#at(key, (path) => openUnixSocket("connect", type, path));
  }

  close(): void {
    for (const key of this.#keys) if (!this.hasListener(key)) this.#at(key, unlink);
  }

  /** Reaches a listener through a handle on the folder, because an address has room for only 108 bytes. */
  #at<Result>(key: string, use: (path: string) => Result): Result | number {
    return withDescriptor(open(this.listenersFolder, O_PATH), (folder) =>
      use(join(pathOfDescriptor(folder), `unix-${sha256(key).slice(0, 32)}`)),
    );
  }
}

function nameOf(socket: number): string {
  return readLink(pathOfDescriptor(socket));
}
