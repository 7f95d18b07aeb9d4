import { loadBuiltin } from "../../plugins/index.ts";
import { messageOf } from "../base/errors.ts";
import { becomeHook } from "../core/launch/launcher.ts";
import { runPlugins } from "../core/plugin/process.ts";

/** The entry point of a hook's process. With `confineFirst` it confines itself, and a command then replaces it. */
export async function beHook(confineFirst: boolean): Promise<number | undefined> {
  try {
    if (confineFirst) becomeHook();
  } catch (error) {
    console.warn(messageOf(error));
    return 1;
  }
  return runPlugins(loadBuiltin);
}
