import { setCloseOnExec } from "../../base/system/descriptor.ts";
import type { BuiltinLoader } from "../config/builtins.ts";
import { CHANNELS, readChannel, writeChannel } from "../launch/channels.ts";
import type { PluginCode } from "../scripts/modules.ts";
import type { HookContext } from "./api.ts";
import { DID_NOT_START, invoke } from "./invoke.ts";
import { importPlugin } from "./loader.ts";

export interface PluginJob {
  readonly code: PluginCode;
  readonly context: HookContext;
}

/** The main function of a plugin's process, which is confined by now. Gives its exit code, unless the plugin set one. */
export async function hostPlugin(loadBuiltin: BuiltinLoader): Promise<number | undefined> {
  const { code, context }: PluginJob = JSON.parse(readChannel(CHANNELS.plugin).toString());
  const event = JSON.parse(readChannel(CHANNELS.stdin).toString());
  setCloseOnExec(CHANNELS.verdict, true);

  let loaded = false;
  const load = async (): Promise<{ default?: unknown }> => {
    const module = await ("entry" in code ? importPlugin(code.entry, code.modules) : loadBuiltin(code.builtin));
    loaded = true;
    return module;
  };
  // Without this, a process that runs out of work while the plugin is still waiting would exit 0.
  process.once("beforeExit", () => {
    console.error("The plugin's promise can never settle.");
    process.exit(1);
  });
  // Loading can also end the process without a throw that reaches us, as when a timer throws.
  process.once("exit", (exitCode) => {
    if (!loaded && exitCode === 1) process.exitCode = DID_NOT_START;
  });
  const { exitCode, verdict, error } = await invoke(load, event, context);
  if (error) console.error(error);
  writeChannel(CHANNELS.verdict, verdict);
  return exitCode;
}
