// A helper is traced by the hookcage process that keeps it. That process leaves a mark among the listeners of the hook
// file, by which the supervisors of the file's later hooks know its helpers.

import { basename, join } from "node:path";
import { processField } from "../../../base/system/descendants.ts";
import { lstat, unlink } from "../../../base/system/files.ts";
import { statOfProcess } from "../../../base/system/process-facts.ts";
import { SessionFiles } from "../../workspace/session-files.ts";

function markOf(keeper: number, listenersFolder: string): string {
  return join(listenersFolder, `keeper-${keeper}-${statOfProcess(keeper)?.startTime}`);
}

/** Marks every process that we trace as a helper. The mark lasts until it is disposed of. */
export function markHelpers(listenersFolder: string): Disposable {
  const mark = markOf(process.pid, listenersFolder);
  new SessionFiles(listenersFolder).write(basename(mark), "");
  return { [Symbol.dispose]: () => unlink(mark) };
}

export function isHelper(pid: number, listenersFolder: string): boolean {
  return lstat(markOf(Number(processField(pid, "TracerPid")), listenersFolder)) !== undefined;
}
