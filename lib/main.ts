import { INTERNAL } from "./core/launch/internal.ts";

// Import each role on demand: every tool call and every hook pays for a start, and should load only its own code.
async function main([first, ...rest]: readonly string[]): Promise<number | undefined> {
  if (process.platform !== "linux") {
    console.warn(`hookcage: ${(await import("./base/system/platform.ts")).noBackendMessage(process.platform)}`);
    return 2;
  }
  if (first === INTERNAL.confine || first === INTERNAL.plugin) {
    return (await import("./roles/hook.ts")).beHook(first === INTERNAL.confine);
  }
  if (first === INTERNAL.asyncHooks) return (await import("./roles/async-worker.ts")).beAsyncWorker();
  const answer = first === "run" ? await (await import("./roles/event.ts")).runPlainly(rest) : undefined;
  return answer ?? (await import("./cli/cli.ts")).runCli(process.argv.slice(2));
}

// No top-level await: with one, Bun would keep waiting for a plugin whose promise can never settle.
void main(process.argv.slice(2)).then((exitCode) => process.exit(exitCode));
