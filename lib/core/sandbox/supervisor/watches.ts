import { addWatchFor } from "../../../base/system/inotify.ts";
import { AT_FDCWD, EACCES, ENOENT, IN_DONT_FOLLOW } from "../../../base/system/kernel.ts";
import type { SyscallHandler } from "./supervised-run.ts";
import { perform } from "./supervised-run.ts";

/** inotify reveals the names in a folder, and Landlock does not restrict it. So the supervisor adds each watch. */
export const watchPath: SyscallHandler = (call, [descriptor, address, events], run) => {
  const { policy, permissions } = run.facts;
  const target = run.locate(call, AT_FDCWD, address, !(events & IN_DONT_FOLLOW));
  if (target.kind === "absent") return target.failure ?? -ENOENT;
  run.refusals.noteRead(call, target, "open");
  if (permissions.granted(target.real) === "none" && !policy.listable.includes(target.real)) return -EACCES;
  return perform(call, () => addWatchFor(call.pid, descriptor | 0, target.real, events >>> 0));
};
