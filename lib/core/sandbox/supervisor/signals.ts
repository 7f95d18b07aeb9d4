import { memberOfGroup, processField, sendSignal } from "../../../base/system/descendants.ts";
import { EPERM, ESRCH } from "../../../base/system/kernel.ts";
import { PROCEED } from "../../../base/system/stopped-call.ts";
import { isHelper } from "./helper-marks.ts";
import type { SyscallHandler } from "./supervised-run.ts";

/**
 * Lets a call target only the hook's own processes. Covers resource limits, and signals before Landlock ABI 6. The
 * target is a number, not an address, so no other thread can change it after the check.
 */
export const signalOwnProcess: SyscallHandler = (_call, [argument], run) => {
  const target = argument | 0;
  if (target === 0) return PROCEED;
  if (target === -1) return -EPERM;
  // A hook leads its own session, so one member shows whether a whole process group is the hook's.
  const process = target > 0 ? target : memberOfGroup(-target);
  if (process === undefined || processField(process, "Tgid") === undefined) return -ESRCH;
  return run.processes.has(process) ? PROCEED : -EPERM;
};

/** For a hook with `helpers`, which may also signal the helpers of its file. No other process seems to exist. */
export const signalProcess: SyscallHandler = (call, args, run) => {
  const answer = signalOwnProcess(call, args, run);
  const [target, signal] = [args[0] | 0, args[1] | 0];
  if (answer !== -EPERM || !run.facts.hasHelpers || target === -1) return answer;
  const process = target > 0 ? target : memberOfGroup(-target);
  return process && isHelper(process, run.facts.listenersFolder) ? sendSignal(target, signal) : -ESRCH;
};
