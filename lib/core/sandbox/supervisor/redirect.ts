import { ENOENT } from "../../../base/system/kernel.ts";
import { encodeName } from "../../../base/system/names.ts";
import type { NewArguments, SyscallAnswer } from "../../../base/system/stopped-call.ts";
import type { ResolvedPath } from "../view/locate.ts";
import type { FileView } from "../view/view.ts";

/** Has the kernel make a call again with another path. It then judges that path by its own rules. */
export function redirect(address: number, path: string): NewArguments {
  return (place) => new Map([[address, place(encodeName(`${path}\0`))]]);
}

/** For a target that is no shown file or link: nothing, a folder that is only shown, or something beyond one. */
export function followDetour(target: ResolvedPath, address: number, view: FileView): SyscallAnswer {
  if (target.kind === "absent") return target.failure ?? -ENOENT;
  return redirect(address, target.isVirtual ? view.folderFor(target.path) : target.path);
}
