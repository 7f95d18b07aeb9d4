import { openProcess, processField } from "./descendants.ts";
import { IN_DONT_FOLLOW, O_NOFOLLOW, O_PATH } from "./kernel.ts";
import { openRealPath, pathOfDescriptor, withDescriptor } from "./open-path.ts";
import { syscall } from "./syscall.ts";

/** Adds a watch on a real path to another thread's inotify descriptor. Gives its number or a negative errno. */
export function addWatchFor(thread: number, descriptor: number, path: string, events: number): number {
  return withDescriptor(openProcess(Number(processField(thread, "Tgid") ?? -1)), (process) =>
    withDescriptor(syscall("pidfd_getfd", process, descriptor, 0), (copy) =>
      withDescriptor(openRealPath(path, O_PATH | O_NOFOLLOW), (handle) =>
        syscall("inotify_add_watch", copy, pathOfDescriptor(handle), events & ~IN_DONT_FOLLOW),
      ),
    ),
  );
}
