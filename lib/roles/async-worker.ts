import { loadBuiltin } from "../../plugins/index.ts";
import { runAsyncHooks } from "../core/engine/async-hooks.ts";

/** Runs the async hooks of one event, after the agent has had its answer. */
export async function beAsyncWorker(): Promise<number> {
  await runAsyncHooks(loadBuiltin);
  return 0;
}
