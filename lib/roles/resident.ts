// The resident engine: a process that answers one agent's events, one at a time, with the same code as event.ts.

import { UsageError } from "../base/errors.ts";
import { recallJson } from "../base/json.ts";
import { beginEvent } from "../base/per-event.ts";
import { close, waitFor } from "../base/system/descriptor.ts";
import { receiveFrame, sendFrame } from "../base/system/frames.ts";
import { POLLIN } from "../base/system/kernel.ts";
import { watch } from "../base/system/poll.ts";
import { peerOf } from "../base/system/unix-sockets.ts";
import { parseCommandLine } from "../cli/common/arguments.ts";
import type { Arguments } from "../cli/common/command.ts";
import { answerEvent, deadlineOf, RUN_OPTIONS } from "../cli/run/answer-event.ts";
import { dispatch } from "../core/engine/dispatch.ts";
import type { HostReply } from "../core/hosts/protocol/host.ts";
import type { Caller } from "../core/resident/callers.ts";
import { callerFrom, standIn, surroundingsOf } from "../core/resident/callers.ts";
import { EngineLifetime } from "../core/resident/lifetime.ts";
import type { Greeting, Welcome } from "../core/resident/protocol.ts";
import { GREETING_PATIENCE_MS, passOf, TRANSFER_PATIENCE_MS } from "../core/resident/protocol.ts";
import { WaitingLaunchers } from "../core/sandbox/waiting-launchers.ts";

/** How long to wait for a client to exit, before preparing the next event would compete with it for a processor. */
const CLIENT_EXIT_MS = 20;

export async function beResidentEngine([agent, folder = ""]: readonly string[]): Promise<number> {
  const lifetime = new EngineLifetime(Number(agent), folder);
  const engine = new ResidentEngine(Number(agent));

  while (engine.mayGoOn) {
    const socket = await lifetime.nextConnection(() => engine.rest());
    if (socket === undefined) break;
    const hasAnswered = await engine.serve(socket);
    close(socket);
    if (hasAnswered) lifetime.noteEvent();
  }
  lifetime.end();
  return 0;
}

class ResidentEngine {
  /** False once the user has turned the engine off, or an event has failed and may have left something running. */
  mayGoOn = true;
  readonly #surroundings = surroundingsOf(process.pid);
  readonly #launchers = new WaitingLaunchers();

  constructor(private readonly agent: number) {}

  /** Answers the event of one connection. Gives false if the caller was declined, or left without sending one. */
  async serve(socket: number): Promise<boolean> {
    const caller = callerFrom(peerOf(socket), this.agent, this.#surroundings);
    const args = caller && this.#greet(socket);
    const event = args && receiveFrame(socket, TRANSFER_PATIENCE_MS);
    if (!caller || !args || !event) return false;

    standIn(caller);
    sendFrame(socket, JSON.stringify(await this.#answer(args, event, caller, socket)), TRANSFER_PATIENCE_MS);
    waitFor([socket], POLLIN, CLIENT_EXIT_MS);
    standIn({ parent: 1, cwd: "/", environment: {} });
    if (this.mayGoOn) await this.#launchers.replenish();
    return true;
  }

  /** Ends the waiting launchers, which hold memory and their own copies of mounts. */
  rest(): Promise<void> {
    return this.#launchers.discardAll();
  }

  /** Gives the caller's arguments, once it has shown the pass and has been welcomed. */
  #greet(socket: number): Arguments | undefined {
    const greeting = recallJson<Greeting>(receiveFrame(socket, GREETING_PATIENCE_MS)?.toString());
    if (!greeting?.pass || greeting.pass !== passOf(process.pid)) return undefined;
    try {
      beginEvent();
      const args = parseCommandLine("run", { options: RUN_OPTIONS }, greeting.words);
      const welcome: Welcome = { deadlineSeconds: deadlineOf(args) };
      return !args.options.help && sendFrame(socket, JSON.stringify(welcome), GREETING_PATIENCE_MS) ? args : undefined;
    } catch (error) {
      // The client prints usage errors itself.
      if (error instanceof UsageError) return undefined;
      throw error;
    }
  }

  async #answer(args: Arguments, event: Buffer, { environment }: Caller, socket: number): Promise<HostReply> {
    using cleanUp = new DisposableStack();
    return await answerEvent(args, {
      readEvent: () => event,
      environment,
      decide: async (call, options) => {
        // This stands if `dispatch` throws.
        this.mayGoOn = false;
        const outcome = await dispatch(call, { ...options, launchers: this.#launchers });
        this.mayGoOn = outcome.engineIn !== undefined;
        return outcome;
      },
      abortSignal(deadlineSeconds) {
        const controller = new AbortController();
        const timer = setTimeout(() => controller.abort("deadline"), deadlineSeconds * 1000);
        const unwatch = watch(socket, POLLIN, () => {
          unwatch();
          controller.abort("SIGTERM");
        });
        cleanUp.defer(() => clearTimeout(timer));
        cleanUp.defer(unwatch);
        return controller.signal;
      },
    });
  }
}
