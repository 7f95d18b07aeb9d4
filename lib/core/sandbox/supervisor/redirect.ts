import { ENOENT } from "../../../base/system/kernel.ts";
import { encodeName } from "../../../base/system/names.ts";
import type { NewArguments, SyscallAnswer } from "../../../base/system/stopped-call.ts";
import type { ResolvedPath } from "../view/locate.ts";
import type { FileView } from "../view/view.ts";

/** Has the kernel restart a call with another path, which the kernel then checks by its own rules. */
export function redirect(address: number, path: string): NewArguments {
  return (place) => new Map([[address, place(encodeName(`${path}\0`))]]);
}

/** Answers a call on an absent path, a virtual folder, or a real path that is reached through something virtual. */
export function followDetour(target: ResolvedPath, address: number, view: FileView): SyscallAnswer {
  if (target.kind === "absent") return target.failure ?? -ENOENT;
  if (target.isVirtual) return redirect(address, view.folderFor(target.path));
  return redirect(address, target.isEmulated ? target.real : target.path);
}
