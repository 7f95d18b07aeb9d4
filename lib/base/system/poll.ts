// Bun's event loop cannot wait on a descriptor without reading it, which rules out a seccomp listener. So hooks'
// descriptors are polled here in short slices. Between slices, Bun's loop handles timers, signals and exits.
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
/** Turns since a watcher was added or removed. The first few do not wait, because Bun probably has work then. */
let quietTurns = 0;

/** Calls `onReady` whenever one of `events` or a hang-up is pending. Gives a function that stops watching. */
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
 * Finds Bun's event loop: the process's first epoll descriptor. It is readable when Bun has a signal, an exit or a
 * socket to serve, so polling it ends a slice early. If it is not found, Bun's work waits for the slice to end.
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
    // Reset the timeout each time, because ppoll(2) overwrites it with the time left.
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
