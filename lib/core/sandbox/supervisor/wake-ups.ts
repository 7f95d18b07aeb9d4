import { shareProcessor } from "../../../base/system/stopped-call.ts";

const CALLS_PER_LOOK = 64;

/**
 * Sharing a processor is quickest for one caller, but would draw all the threads of a parallel tool onto ours. Gives
 * the function to call with each caller, which switches it off while they take turns.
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
