import { hostPlugin } from "../plugin/host.ts";
import { becomeHook } from "../sandbox/landlock/launcher.ts";

/** A hook's own process. Under Landlock it confines itself first, and for a command it does not return from that. */
export async function beHook(confineFirst: boolean): Promise<number | undefined> {
  try {
    if (confineFirst) becomeHook();
  } catch (error) {
    console.warn(`Landlock: ${error}`);
    return 1;
  }
  return hostPlugin();
}
