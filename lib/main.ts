import { INTERNAL } from "./core/launch/internal.ts";

// A start is paid for on every tool call, and again for each hook, so those two roles load nothing but their own code.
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

// With a top-level await, Bun would keep waiting for a plugin whose promise can never settle.
void main(process.argv.slice(2)).then((exitCode) => process.exit(exitCode));
