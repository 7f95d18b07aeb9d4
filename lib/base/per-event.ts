// A resident engine answers many events. Whatever a module remembers about one of them must be kept here.

const forgetters: (() => void)[] = [];
let startedAt = 0;

/** Gives a function that returns this event's value, which `make` creates on first use. */
export function perEvent<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  forgetters.push(() => (value = undefined));
  return () => (value ??= make());
}

/** Forgets the last event. A process that answers only one event need not call this. */
export function beginEvent(): void {
  for (const forget of forgetters) forget();
  startedAt = performance.now();
}

export function secondsIntoEvent(): number {
  return (performance.now() - startedAt) / 1000;
}
