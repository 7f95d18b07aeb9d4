import { INTERNAL } from "./cli/internal.ts";

// Each role loads only its own code, because a start is paid for on every tool call, and again for each hook.
const words = process.argv.slice(2);

async function main(): Promise<number | undefined> {
  if (process.platform !== "linux") {
    console.warn(`hookcage: ${(await import("./system/platform.ts")).noBackendMessage(process.platform)}`);
    return 2;
  }
  switch (words[0]) {
    case INTERNAL.confine:
      try {
        (await import("./sandbox/landlock/launcher.ts")).becomeHook();
      } catch (error) {
        console.warn(`Landlock: ${error}`);
        return 1;
      }
      return (await import("./plugin/host.ts")).hostPlugin();
    case INTERNAL.plugin:
      return (await import("./plugin/host.ts")).hostPlugin();
    case INTERNAL.supervise:
      await (await import("./engine/supervisor.ts")).supervise();
      return 0;
    default:
      return (await import("./cli/cli.ts")).runCli(words);
  }
}

// Not awaited: Bun ends a process whose promise can never settle only if nothing at the top level waits for it.
void main().then((exitCode) => process.exit(exitCode));
