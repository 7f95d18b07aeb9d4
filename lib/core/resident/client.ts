// Every `hookcage run` starts here, so this file imports as little as it can.

import { attempt } from "../../base/errors.ts";
import { recallJson } from "../../base/json.ts";
import { abortOnTermination } from "../../base/process/termination.ts";
import { sendSignal } from "../../base/system/descendants.ts";
import { close, waitFor, writeSome } from "../../base/system/descriptor.ts";
import { receiveFrame, sendFrame } from "../../base/system/frames.ts";
import { POLLIN, SIGKILL } from "../../base/system/kernel.ts";
import { readStdin } from "../../base/system/streams.ts";
import { peerOf } from "../../base/system/unix-sockets.ts";
import { EVENT_LIMIT } from "../event/limit.ts";
import type { HostReply } from "../hosts/protocol/host.ts";
import { locateUserFiles } from "../workspace/locations.ts";
import { agentBehind, claimEngineFolder, connectIn, engineFolderOf } from "./address.ts";
import type { Greeting, Welcome } from "./protocol.ts";
import { GREETING_PATIENCE_MS, LARGEST_EVENT, passOf, TRANSFER_PATIENCE_MS } from "./protocol.ts";

const LOOK_FOR_SIGNALS_MS = 50;
/** Enough for the engine to stop many hooks after the deadline. Before a tool call, agents wait longer than this. */
const OVERDUE_SECONDS = 5;

/** An event that the engine did not answer. */
export interface Unanswered {
  /** Set if the client has already read its standard input. */
  readonly readEvent?: () => Buffer;
  /** Set if the engine took the event, so that hooks may have run. They must not run again. */
  readonly failure?: string;
}

/** Has this agent's resident engine answer the event on standard input, if there is one and it is free. */
export async function askEngine(words: readonly string[]): Promise<HostReply | Unanswered> {
  const path = ownEngineFolder();
  const folder = path === undefined ? undefined : claimEngineFolder(path);
  if (folder === undefined) return {};
  const socket = connectIn(folder);
  const answer = socket < 0 ? {} : await converse(socket, words);
  // With a reply, both stay open until we exit. The engine waits for that before it prepares the next event.
  if (!("exitCode" in answer)) [socket, folder].forEach(close);
  return answer;
}

/** `undefined` if the state folder cannot be found. The event itself will then report why. */
export function ownEngineFolder(): string | undefined {
  return attempt(() =>
    engineFolderOf(agentBehind(process.ppid), locateUserFiles(process.cwd(), process.env).stateFolder),
  );
}

async function converse(socket: number, words: readonly string[]): Promise<HostReply | Unanswered> {
  const engine = peerOf(socket);
  const greeting: Greeting = { words, pass: passOf(engine) };
  if (!greeting.pass || !sendFrame(socket, JSON.stringify(greeting), GREETING_PATIENCE_MS)) return {};
  const welcome = recallJson<Welcome>(receiveFrame(socket, GREETING_PATIENCE_MS)?.toString());
  if (!welcome) return {};

  let event: Buffer;
  try {
    event = readStdin(EVENT_LIMIT);
  } catch (error) {
    return {
      readEvent() {
        throw error;
      },
    };
  }
  const readEvent = (): Buffer => event;
  if (event.length > LARGEST_EVENT) return { readEvent };
  if (!sendFrame(socket, event, TRANSFER_PATIENCE_MS)) return { readEvent };

  if (!(await waitForReply(socket, welcome))) {
    sendSignal(engine, SIGKILL);
    return { readEvent, failure: "the resident engine did not answer in time" };
  }
  const reply = recallJson<HostReply>(receiveFrame(socket, TRANSFER_PATIENCE_MS)?.toString());
  return reply ?? { readEvent, failure: "the resident engine ended while it was running them" };
}

/** Passes on a request to terminate while it waits. Gives false if the engine is overdue. */
async function waitForReply(socket: number, { deadlineSeconds }: Welcome): Promise<boolean> {
  abortOnTermination().addEventListener("abort", () => writeSome(socket, Buffer.from("!")));
  const end = performance.now() + (deadlineSeconds + OVERDUE_SECONDS) * 1000;
  while (waitFor([socket], POLLIN, LOOK_FOR_SIGNALS_MS) === undefined) {
    if (performance.now() > end) return false;
    // Bun calls signal listeners only between turns of its event loop.
    await Bun.sleep(1);
  }
  return true;
}
