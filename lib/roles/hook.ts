import { loadBuiltin } from "../../plugins/index.ts";
import { messageOf } from "../base/errors.ts";
import { becomeHook } from "../core/launch/launcher.ts";
import { runPlugins } from "../core/plugin/process.ts";

/** A hook's own process. In a sandbox it confines itself first, and for a command it does not return from that. */
export async function beHook(confineFirst: boolean): Promise<number | undefined> {
  try {
    if (confineFirst) becomeHook();
  } catch (error) {
    console.warn(messageOf(error));
    return 1;
  }
  return runPlugins(loadBuiltin);
}
