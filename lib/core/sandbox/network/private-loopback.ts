import { join } from "node:path";
import { recallJson } from "../../../base/json.ts";
import { flock, open } from "../../../base/system/descriptor.ts";
import { makePrivateFolder, tryReadText, unlink, writeAtomically } from "../../../base/system/files.ts";
import { isListening, localPortOf, requireSignature, startListening } from "../../../base/system/ip-sockets.ts";
import { AF_INET, EACCES, EADDRINUSE, LOCK_EX, O_DIRECTORY, O_RDONLY } from "../../../base/system/kernel.ts";
import { withDescriptor } from "../../../base/system/open-path.ts";
import { statusOf } from "../../../base/system/status.ts";
import { writeSocketAddress } from "./addresses.ts";

/** A port as a hook knows it. A server may listen on the same number once for each IP version. */
export interface OwnPort {
  readonly port: number;
  readonly isV6: boolean;
}

/** Where a hook's listener really is. */
export interface OwnListener {
  readonly realPort: number;
  readonly family: number;
  readonly inode: number;
  readonly secret: string;
  /** Set if a check opened it, so that it may belong to code that no one has approved. */
  readonly isChecks: boolean;
}

/**
 * The TCP listeners of one hook file's hooks. Landlock has no network namespace to offer, so each really listens in the
 * machine's own network, on a port that the kernel chose, and admits only packets that are signed with its secret.
 * The list is a folder, because other hookcage processes supervise the file's other hooks.
 */
export class PrivateLoopback {
  /** The entries that this run has written, with their texts. */
  readonly #written = new Map<string, string>();

  constructor(
    private readonly folder: string,
    private readonly isCheck: boolean,
  ) {}

  /** The listener on a port, unless it has closed since. Its real port could then be anyone's. */
  listenerOn(port: OwnPort): OwnListener | undefined {
    const listener = recallJson<OwnListener>(tryReadText(this.#entryFor(port)));
    return listener && isListening(listener.inode, listener.family) ? listener : undefined;
  }

  /** Makes a bound socket the listener on `port`. Gives 0 or a negative errno, which is EACCES if the kernel cannot sign. */
  listen(socket: number, family: number, port: OwnPort, backlog: number): number {
    makePrivateFolder(this.folder);
    return withDescriptor(open(this.folder, O_RDONLY | O_DIRECTORY), (lock) => {
      flock(lock, LOCK_EX);
      if (this.listenerOn(port)) return -EADDRINUSE;
      const secret = crypto.randomUUID();
      if (signWith(secret, socket, family)) return -EACCES;
      const failure = startListening(socket, backlog);
      if (failure) return failure;
      const listener = {
        realPort: localPortOf(socket),
        family,
        inode: statusOf(socket).ino,
        secret,
        isChecks: this.isCheck,
      };
      const [path, text] = [this.#entryFor(port), JSON.stringify(listener satisfies OwnListener)];
      writeAtomically(path, text, { durable: false });
      this.#written.set(path, text);
      return 0;
    });
  }

  close(): void {
    for (const [path, text] of this.#written) if (tryReadText(path) === text) unlink(path);
  }

  #entryFor({ port, isV6 }: OwnPort): string {
    return join(this.folder, `${isV6 ? "tcp6" : "tcp"}-${port}`);
  }
}

/** Has a socket talk only to one with the same secret. Gives 0 or a negative errno. */
export function signWith(secret: string, socket: number, family: number): number {
  const peers = family === AF_INET ? ["0.0.0.0"] : ["0.0.0.0", "::"];
  const results = peers.map((host) =>
    requireSignature(socket, writeSocketAddress({ host, port: 0 }, family), Buffer.from(secret)),
  );
  return Math.min(...results);
}
