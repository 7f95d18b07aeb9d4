import { entryOf } from "../../../base/entry-of.ts";
import { open } from "../../../base/system/descriptor.ts";
import { tryReadLink } from "../../../base/system/files.ts";
import { EPERM, O_PATH } from "../../../base/system/kernel.ts";
import { pathOfDescriptor, withDescriptor } from "../../../base/system/open-path.ts";
import { type Status, statusOf } from "../../../base/system/status.ts";
import type { StoppedSyscall, SyscallAnswer } from "../../../base/system/stopped-call.ts";
import type { SupervisedRun } from "./supervised-run.ts";

/**
 * Calls `change` with a handle on the file behind a descriptor of the caller's whose path has been deleted. The file
 * may still have other hard links, so it is judged by its former path. That path is read from our own handle, which no
 * thread of the hook can swap.
 */
export function withNamelessFile(
  call: StoppedSyscall,
  descriptor: number,
  run: SupervisedRun,
  change: (handle: number, status: Status, former: string | undefined) => SyscallAnswer,
): SyscallAnswer {
  return withDescriptor(open(`/proc/${call.pid}/fd/${descriptor | 0}`, O_PATH), (handle) => {
    const [name, status] = [String(tryReadLink(pathOfDescriptor(handle))), statusOf(handle)];
    const former = /^(\/.*) \(deleted\)$/s.exec(name)?.[1];
    const isPermitted =
      former === undefined
        ? /^(pipe|socket):/.test(name)
        : status.nlink === 0 || run.facts.permissions.mayChange(run.realPathOf(call, former));
    return isPermitted ? change(handle, status, former) : -EPERM;
  });
}

/** The descriptor that a path such as /dev/fd/3 stands for. */
export function descriptorSpeltAs(path: string): number | undefined {
  const number = /^\/(?:proc\/self|dev)\/fd\/(\d+)$/.exec(path)?.[1];
  return number === undefined ? entryOf({ "/dev/stdout": 1, "/dev/stderr": 2 }, path) : Number(number);
}
