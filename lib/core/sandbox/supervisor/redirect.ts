import { HookcageError } from "../../../base/errors.ts";
import { ENOENT } from "../../../base/system/kernel.ts";
import { encodeName } from "../../../base/system/names.ts";
import { restartCall } from "../../../base/system/restart-call.ts";
import type { CallAnswer, StoppedCall } from "../../../base/system/stopped-call.ts";
import { ANSWERED } from "../../../base/system/stopped-call.ts";
import type { Target } from "../view/locate.ts";
import type { View } from "../view/view.ts";

/** Has the kernel make a call again with another path. It then judges that path by its own rules. */
export function redirect(call: StoppedCall, address: number, path: string): CallAnswer {
  return restart(call, (place) => new Map([[address, place(encodeName(`${path}\0`))]]));
}

/** @throws HookcageError where the hook cannot be traced, since it would otherwise get what is on disk. */
export function restart(call: StoppedCall, replace: Parameters<typeof restartCall>[1]): CallAnswer {
  if (restartCall(call, replace) || !call.isWaiting()) return ANSWERED;
  throw new HookcageError("hookcage may not trace it (ptrace), and so cannot start its approved code");
}

/** For a target that is no shown file or link: nothing, a folder that is only shown, or something beyond one. */
export function followDetour(call: StoppedCall, target: Target, address: number, view: View): CallAnswer {
  if (target.kind === "absent") return target.failure ?? -ENOENT;
  return redirect(call, address, target.shown ? view.folderFor(target.path) : target.path);
}
