import { leaveProcessGroup, openProcess } from "../../base/system/descendants.ts";
import { close, waitFor } from "../../base/system/descriptor.ts";
import { lstat, unlink } from "../../base/system/files.ts";
import { POLLIN, SOCK_STREAM } from "../../base/system/kernel.ts";
import { acceptConnection, openUnixSocket } from "../../base/system/unix-sockets.ts";
import { removeTree } from "../state/old-sessions.ts";
import { socketIn } from "./address.ts";
import { CLAIMED_FOLDER } from "./start.ts";

const REST_AFTER_MS = 60_000;
const END_AFTER_MS = 600_000;
const LOOK_EVERY_MS = 2000;
/** One event may add to this before the next look, and the engine is to stay under 100 MiB. */
const COLLECT_ABOVE = 86 << 20;
/** An engine that a collection does not bring below this would have to collect after nearly every event. */
const MOST_KEPT = 82 << 20;

/** The life of a resident engine: it listens in its folder until one of the reasons to end applies. */
export class EngineLifetime {
  readonly #listener: number;
  readonly #agentsEnd: number;
  readonly #executable = versionOf(process.execPath);
  readonly #socket: string;
  #lastEventAt = Date.now();

  constructor(
    agent: number,
    private readonly folder: string,
  ) {
    leaveProcessGroup();
    this.#agentsEnd = openProcess(agent);
    unlink(socketIn(CLAIMED_FOLDER));
    this.#listener = openUnixSocket("bind", SOCK_STREAM, socketIn(CLAIMED_FOLDER));
    close(CLAIMED_FOLDER);
    this.#socket = versionOf(`${folder}/socket`);
  }

  /** Waits for the next connection, and calls `rest` if that takes long. Gives `undefined` when the engine is to end. */
  async nextConnection(rest: () => Promise<void>): Promise<number | undefined> {
    if (this.#listener < 0 || this.#agentsEnd < 0 || isTooLarge()) return undefined;
    while (Date.now() - this.#lastEventAt < END_AFTER_MS) {
      const ready = waitFor([this.#agentsEnd, this.#listener], POLLIN, LOOK_EVERY_MS);
      if (ready === this.#agentsEnd || !this.#hasSocket() || versionOf(process.execPath) !== this.#executable) break;
      const socket = ready === undefined ? -1 : acceptConnection(this.#listener);
      if (socket >= 0) return socket;
      if (Date.now() - this.#lastEventAt > REST_AFTER_MS) await rest();
      // Let Bun reap the children that have ended.
      await Bun.sleep(1);
    }
    return undefined;
  }

  /** Only an event from the agent counts as use, so nobody else can keep the engine alive. */
  noteEvent(): void {
    this.#lastEventAt = Date.now();
  }

  end(): void {
    if (this.#hasSocket()) removeTree(this.folder);
  }

  /** False if someone has removed the state folder. No client can come then. */
  #hasSocket(): boolean {
    return versionOf(`${this.folder}/socket`) === this.#socket;
  }
}

function isTooLarge(): boolean {
  if (process.memoryUsage.rss() <= COLLECT_ABOVE) return false;
  Bun.gc(true);
  return process.memoryUsage.rss() > MOST_KEPT;
}

function versionOf(path: string): string {
  const status = lstat(path);
  return `${status?.ino} ${status?.mtimeMs}`;
}
