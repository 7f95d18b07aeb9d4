import { spare, stopSparing } from "../../../base/system/descendants.ts";
import { close, makePipe } from "../../../base/system/descriptor.ts";
import { lstat } from "../../../base/system/files.ts";

/**
 * Has a shell kill a process group if we die, and gives the function that calls it off.
 *
 * The sandbox's init ties its life to ours only once it has built the sandbox, and as an init it ignores the signal
 * of our tether. Killed in those few milliseconds, we would leave a hook that nobody times.
 */
export function postWatchdog(group: number): () => Promise<void> {
  if (!lstat("/bin/sh")) return async () => {};
  const [theirs, ours] = makePipe();
  try {
    const argv = ["/bin/sh", "-c", `read -r _; kill -9 -${group}`];
    const watchdog = Bun.spawn(argv, { cwd: "/", env: {}, stdio: [theirs, "ignore", "ignore"], detached: true });
    spare(watchdog.pid);
    return async () => {
      watchdog.kill("SIGKILL");
      await watchdog.exited;
      stopSparing(watchdog.pid);
      close(ours);
    };
  } catch (error) {
    close(ours);
    throw error;
  } finally {
    close(theirs);
  }
}
