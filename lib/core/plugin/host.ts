import { setCloseOnExec } from "../../base/system/descriptor.ts";
import { CHANNELS, readChannel, writeChannel } from "../launch/channels.ts";
import type { HookContext } from "./api.ts";
import { invoke } from "./invoke.ts";
import { importPlugin } from "./loader.ts";
import type { PluginCode } from "./modules.ts";

export interface PluginJob {
  readonly code: PluginCode;
  readonly context: HookContext;
}

/** The main function of a plugin's process, which is confined by now. Gives its exit code, unless the plugin set one. */
export async function hostPlugin(): Promise<number | undefined> {
  const { code, context }: PluginJob = JSON.parse(readChannel(CHANNELS.plugin).toString());
  const event = JSON.parse(readChannel(CHANNELS.stdin).toString());
  setCloseOnExec(CHANNELS.verdict, true);

  // Without this, a process that runs out of work while the plugin is still waiting would exit 0.
  process.once("beforeExit", () => {
    console.error("The plugin's promise can never settle.");
    process.exit(1);
  });
  const load = async (): Promise<{ default?: unknown }> => {
    if ("entry" in code) return importPlugin(code.entry, code.modules);
    const { builtinNamed } = await import("../../../plugins/index.ts");
    return (await builtinNamed(code.builtin)?.load()) ?? {};
  };
  const { exitCode, verdict, error } = await invoke(load, event, context);
  if (error) console.error(error);
  writeChannel(CHANNELS.verdict, verdict);
  return exitCode;
}
