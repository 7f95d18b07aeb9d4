import { loadBuiltin } from "../../plugins/index.ts";
import { hostPlugin } from "../core/plugin/host.ts";
import { becomeHook } from "../core/sandbox/landlock/launcher.ts";

/** A hook's own process. Under Landlock it confines itself first, and for a command it does not return from that. */
export async function beHook(confineFirst: boolean): Promise<number | undefined> {
  try {
    if (confineFirst) becomeHook();
  } catch (error) {
    console.warn(`Landlock: ${error}`);
    return 1;
  }
  return hostPlugin(loadBuiltin);
}
