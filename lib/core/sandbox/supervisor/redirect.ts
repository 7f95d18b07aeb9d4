import { HookcageError } from "../../../base/errors.ts";
import { ENOENT } from "../../../base/system/kernel.ts";
import { encodeName } from "../../../base/system/names.ts";
import { restartCall } from "../../../base/system/restart-call.ts";
import type { StoppedSyscall, SyscallAnswer } from "../../../base/system/stopped-call.ts";
import { ANSWERED } from "../../../base/system/stopped-call.ts";
import type { ResolvedPath } from "../view/locate.ts";
import type { FileView } from "../view/view.ts";

/** Has the kernel make a call again with another path. It then judges that path by its own rules. */
export function redirect(call: StoppedSyscall, address: number, path: string): SyscallAnswer {
  return restart(call, (place) => new Map([[address, place(encodeName(`${path}\0`))]]));
}

/** @throws HookcageError where the hook cannot be traced, since it would otherwise get what is on disk. */
export function restart(call: StoppedSyscall, replace: Parameters<typeof restartCall>[1]): SyscallAnswer {
  if (restartCall(call, replace) || !call.isWaiting()) return ANSWERED;
  throw new HookcageError("hookcage may not trace it (ptrace), and so cannot start its approved code");
}

/** For a target that is no shown file or link: nothing, a folder that is only shown, or something beyond one. */
export function followDetour(
  call: StoppedSyscall,
  target: ResolvedPath,
  address: number,
  view: FileView,
): SyscallAnswer {
  if (target.kind === "absent") return target.failure ?? -ENOENT;
  return redirect(call, address, target.shown ? view.folderFor(target.path) : target.path);
}
