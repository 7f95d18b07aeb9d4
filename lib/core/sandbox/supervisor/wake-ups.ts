import { shareProcessor } from "../../../base/system/stopped-call.ts";

const CALLS_PER_LOOK = 64;

/**
 * Sharing the supervisor's CPU is fastest for one caller, but would pull all threads of a parallel tool onto that CPU.
 * Gives a function to call with each caller's pid, which turns sharing off while callers alternate often.
 */
export function tuneWakeUps(listener: number): (pid: number) => void {
  let [calls, turns, last] = [0, 0, 0];
  shareProcessor(listener, true);
  return (pid) => {
    if (pid !== last) turns++;
    last = pid;
    if (++calls % CALLS_PER_LOOK !== 0) return;
    shareProcessor(listener, turns < CALLS_PER_LOOK / 4);
    turns = 0;
  };
}
