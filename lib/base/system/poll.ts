// Bun's event loop cannot wait on a descriptor without reading it, which rules out a seccomp listener. So hooks'
// descriptors are polled here, in slices between which Bun's own loop has a turn for timers, signals and exits.
import { addressOf, syscall } from "./syscall.ts";

const SLICE_MS = 10;
/** `struct timespec` as 32-bit words, of which the third holds the nanoseconds. */
const timeout = new Uint32Array(4);
const TIMEOUT = addressOf(timeout);

interface Watcher {
  readonly descriptor: number;
  readonly events: number;
  readonly onReady: (events: number) => void;
}

let watchers: readonly Watcher[] = [];
let running = false;
let awake = 0;
/** Turns since a watcher came or went. Bun is likely to have work just after that, so the first few do not wait. */
let quietTurns = 0;

/** Calls `onReady` whenever one of `events` or a hang-up is pending. Gives the function that stops it. */
export function watch(descriptor: number, events: number, onReady: Watcher["onReady"]): () => void {
  const watcher = { descriptor, events, onReady };
  watchers = [...watchers, watcher];
  quietTurns = 0;
  if (!running) setImmediate(turn);
  running = true;
  return () => {
    watchers = watchers.filter((other) => other !== watcher);
    quietTurns = 0;
  };
}

/** While Bun has sockets of its own to serve, keeps our slices short. Gives the function that ends this. */
export function keepAwake(): () => void {
  awake++;
  return () => awake--;
}

function turn(): void {
  const polled = watchers;
  const sliceMs = awake > 0 ? 1 : SLICE_MS;
  const waitMs = Math.min(Math.max(quietTurns++ - 2, 0), sliceMs);
  const end = performance.now() + sliceMs;
  // Each `struct pollfd` as two words: the descriptor, then the events asked for and those that came.
  const table = new Int32Array(polled.flatMap(({ descriptor, events }) => [descriptor, events]));
  const wait = (): number => {
    // The kernel counts it down.
    timeout[2] = waitMs * 1e6;
    return syscall("ppoll", table, polled.length, TIMEOUT);
  };
  while (polled.length > 0 && watchers === polled && performance.now() < end && wait() > 0) {
    for (let index = 0; index < polled.length && watchers === polled; index++) {
      const events = (table[index * 2 + 1] ?? 0) >>> 16;
      if (events) polled[index]?.onReady(events);
    }
  }
  running = watchers.length > 0;
  if (running) setImmediate(turn);
}
