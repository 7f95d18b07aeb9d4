import { descendsFrom, memberOfGroup, processField } from "../../../base/system/descendants.ts";
import { EPERM, ESRCH } from "../../../base/system/kernel.ts";
import { PROCEED } from "../../../base/system/stopped-call.ts";
import type { SyscallHandler } from "./supervised-run.ts";

/**
 * Keeps limits inside the hook, and signals too where Landlock cannot, before ABI 6. The target is a number and not an
 * address, so no other thread can change it once we have looked.
 */
export const signalOwnProcess: SyscallHandler = (_call, [argument], run) => {
  const target = argument | 0;
  if (target === 0) return PROCEED;
  if (target === -1) return -EPERM;
  // A hook has a session of its own, so a group is either all the hook's or not at all.
  const process = target > 0 ? target : memberOfGroup(-target);
  if (process === undefined || processField(process, "Tgid") === undefined) return -ESRCH;
  return descendsFrom(process, run.facts.pid) ? PROCEED : -EPERM;
};
