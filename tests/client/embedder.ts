// An embedding program for the tests: makes the calls on its standard input, and prints what came of each.
import { existsSync, readFileSync } from "node:fs";
import { Hookcage } from "hookcage";

const { options, calls } = JSON.parse(readFileSync(0, "utf8"));
const records = [];
const hooks = new Hookcage({ ...options, onRecord: (record) => records.push(record) });

const extras = {
  /** Aborts once the file `marker` exists. */
  abort(event, marker) {
    const controller = new AbortController();
    const abortIfDue = () => existsSync(marker) && controller.abort(new Error("the user pressed Escape"));
    const watch = setInterval(abortIfDue, 10);
    abortIfDue();
    return hooks.dispatch(event, { signal: controller.signal }).finally(() => clearInterval(watch));
  },
  together: (events) => Promise.all(events.map((event) => hooks.dispatch(event))),
  read: (path) => readFileSync(path, "utf8"),
};

const results = [];
for (const [name, ...args] of calls) {
  try {
    results.push(await (extras[name] ?? hooks[name]).apply(hooks, args));
  } catch (error) {
    results.push({ rejected: `${error.name}: ${error.message}` });
  }
}
console.log(JSON.stringify({ results, records }));
