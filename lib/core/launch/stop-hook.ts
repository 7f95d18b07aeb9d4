import { descendantsOf, isAlive, sendSignal, sessionOf } from "../../base/system/descendants.ts";
import { SIGCONT, SIGSTOP, SIGTERM } from "../../base/system/kernel.ts";

const GRACE_MS = 2000;
/** `install` leaves at least a second between hookcage's deadline and the agent's. */
const HURRIED_GRACE_MS = 500;
const LOOK_EVERY_MS = 10;

/**
 * Sends SIGTERM to every process of a hook, and waits for them to clean up. The wait is shorter once `hurry` has
 * aborted. Gives whether they all ended in time. The caller then kills what is left.
 * `kind` says what `leader` is: the hook's own first process, or a process around the hook.
 */
export async function askToEnd(
  leader: number,
  kind: "hook" | "bwrap" | "keeper",
  hurry: AbortSignal | undefined,
): Promise<boolean> {
  // Pause bwrap, or it would kill the whole sandbox as soon as the hook's first process ends.
  if (kind === "bwrap") sendSignal(leader, SIGSTOP);
  const isHooks = (pid: number): boolean => kind === "hook" || pid !== leader;
  const asked = [...new Set([...sessionOf(leader), ...descendantsOf(leader)])].filter(isHooks);
  for (const pid of asked) {
    sendSignal(pid, SIGTERM);
    sendSignal(pid, SIGCONT);
  }

  for (let end = performance.now() + GRACE_MS; performance.now() < end; ) {
    await Bun.sleep(LOOK_EVERY_MS);
    if (!asked.some(isAlive) && !sessionOf(leader).some(isHooks)) return true;
    if (hurry?.aborted) end = Math.min(end, performance.now() + HURRIED_GRACE_MS);
  }
  return false;
}
