import { enginesOf } from "../../support/engine.ts";
import { eventually, prompt, world } from "../../support/world.ts";

/** A world that gets an engine only as an agent would. */
export function naturalWorld(options, make = world) {
  return Object.assign(make(options), { engine: "natural" });
}

/** An unconfined hook with this command prints the pid of the hookcage process that ran it. */
export const TELLS_RUNNER = { type: "command", command: "echo $PPID", sandbox: "off" };

export async function runnerOf(w, options) {
  return Number((await w.run(prompt(), options)).context);
}

/** Sends events until one is answered by an engine, and gives its pid. The world's hook must be `TELLS_RUNNER`. */
export function servingEngine(w) {
  return eventually(async () => {
    const runner = await runnerOf(w);
    return enginesOf(w).includes(runner) && runner;
  }, "an engine to answer");
}

export function endOf(w, engine) {
  return eventually(() => !enginesOf(w).includes(engine), "the engine to end");
}
