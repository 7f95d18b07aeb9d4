// Bun's event loop cannot wait on a descriptor without reading it, which rules out a seccomp listener. So hooks'
// descriptors are polled here, in slices between which Bun's own loop has a turn for timers, signals and exits.
import { tryReadLink } from "./files.ts";
import { POLLIN } from "./kernel.ts";
import { pathOfDescriptor } from "./open-path.ts";
import { addressOf, syscall } from "./syscall.ts";

const SLICE_MS = 10;
const HIGHEST_LOOP_DESCRIPTOR = 256;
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
let bunsLoop: number | undefined;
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

/**
 * Bun's loop is the first epoll descriptor of the process. That is readable when Bun has a signal, an exit or a socket
 * to serve, and ends a slice at once. Without it they would only wait for the slice's end.
 */
function findBunsLoop(): number {
  for (let descriptor = 3; descriptor <= HIGHEST_LOOP_DESCRIPTOR; descriptor++) {
    if (tryReadLink(pathOfDescriptor(descriptor)) === "anon_inode:[eventpoll]") return descriptor;
  }
  return -1;
}

function turn(): void {
  bunsLoop ??= findBunsLoop();
  const polled = watchers;
  const waitMs = Math.min(Math.max(quietTurns++ - 2, 0), SLICE_MS);
  const end = performance.now() + SLICE_MS;
  // Each `struct pollfd` as two words: the descriptor, then the events asked for and those that came.
  const table = new Int32Array([...polled.flatMap(({ descriptor, events }) => [descriptor, events]), bunsLoop, POLLIN]);
  const eventsAt = (index: number): number => (table[index * 2 + 1] ?? 0) >>> 16;
  const wait = (): number => {
    // The kernel counts it down.
    timeout[2] = waitMs * 1e6;
    return syscall("ppoll", table, polled.length + 1, TIMEOUT);
  };
  while (polled.length > 0 && watchers === polled && performance.now() < end && wait() > 0) {
    for (let index = 0; index < polled.length && watchers === polled; index++) {
      const events = eventsAt(index);
      if (events) polled[index]?.onReady(events);
    }
    if (eventsAt(polled.length)) break;
  }
  running = watchers.length > 0;
  if (running) setImmediate(turn);
}
