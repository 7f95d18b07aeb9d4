import { runAndKeepHelpers } from "../core/engine/keeper.ts";

/** Runs one hook, and supervises the helpers that it leaves running. */
export async function beKeeper(): Promise<number> {
  await runAndKeepHelpers();
  return 0;
}
