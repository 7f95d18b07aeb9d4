import { INTERNAL } from "./core/launch/internal.ts";
import { askEngine, printReply } from "./roles/client.ts";

// Import each other role on demand: every tool call and every hook pays for a start, and should load only its own code.
async function main([first, ...rest]: readonly string[]): Promise<number | undefined> {
  if (process.platform !== "linux") {
    console.warn(`hookcage: ${(await import("./base/system/platform.ts")).noBackendMessage(process.platform)}`);
    return 2;
  }
  if (first === INTERNAL.confine || first === INTERNAL.plugin) {
    return (await import("./roles/hook.ts")).beHook(first === INTERNAL.confine, rest[0]);
  }
  if (first === INTERNAL.asyncHooks) return (await import("./roles/async-worker.ts")).beAsyncWorker();
  if (first === INTERNAL.keeper) return (await import("./roles/keeper.ts")).beKeeper();
  if (first === INTERNAL.resident) return (await import("./roles/resident.ts")).beResidentEngine(rest);
  if (first === INTERNAL.bridge) return (await import("./roles/bridge.ts")).answerBridge(rest);
  const exitCode = first === "run" ? await run(rest) : undefined;
  return exitCode ?? (await import("./cli/cli.ts")).runCli(process.argv.slice(2));
}

/** Has the agent's resident engine answer an event, or else answers it in this process. */
async function run(words: readonly string[]): Promise<number | undefined> {
  const answer = await askEngine(words);
  return "exitCode" in answer ? printReply(answer) : (await import("./roles/event.ts")).answerInProcess(words, answer);
}

// No top-level await: with one, Bun would keep waiting for a plugin whose promise can never settle.
void main(process.argv.slice(2)).then((exitCode) => process.exit(exitCode));
