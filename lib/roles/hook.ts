import { loadBuiltin } from "../../plugins/index.ts";
import { messageOf } from "../base/errors.ts";
import { waitFor } from "../base/system/descriptor.ts";
import { POLLIN } from "../base/system/kernel.ts";
import { CHANNELS } from "../core/launch/channels.ts";
import { WILL_LOAD_PLUGIN } from "../core/launch/internal.ts";
import { becomeHook, rehearseConfining } from "../core/launch/launcher.ts";
import { rehearsePlugin, runPlugins } from "../core/plugin/process.ts";

/** The entry point of a hook's process. With `confineFirst` it confines itself, and a command then replaces it. */
export async function beHook(confineFirst: boolean, kind: string | undefined): Promise<number | undefined> {
  if (confineFirst) await warmUp(kind === WILL_LOAD_PLUGIN);
  try {
    if (confineFirst) becomeHook();
  } catch (error) {
    console.warn(messageOf(error));
    return 1;
  }
  return runPlugins(loadBuiltin);
}

/** Code is slow the first time that it runs. So a launcher that has to wait runs ours once, and none of a hook's. */
async function warmUp(willLoadPlugin: boolean): Promise<void> {
  const mustWait = (): boolean => waitFor([CHANNELS.instructions], POLLIN, 0) === undefined;
  if (!mustWait()) return;
  rehearseConfining();
  if (willLoadPlugin && mustWait()) await rehearsePlugin();
}
