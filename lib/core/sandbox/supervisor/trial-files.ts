import { readAll } from "../../../base/system/descriptor.ts";
import { O_NONBLOCK, O_RDONLY } from "../../../base/system/kernel.ts";
import { openRealPath, withDescriptor } from "../../../base/system/open-path.ts";
import { statusOf } from "../../../base/system/status.ts";
import type { StoppedSyscall } from "../../../base/system/stopped-call.ts";
import type { ResolvedPath } from "../view/locate.ts";
import { perform, type SupervisedRun } from "./supervised-run.ts";

const LARGEST_COPY = 64 << 20;

/** Copies `source`, as the hook sees it, to `path` in the trial's changes. An unreadable source gives an empty file. */
export function copyForTrial(
  call: StoppedSyscall,
  source: ResolvedPath,
  path: string,
  run: SupervisedRun,
  mode = 0o644,
): void {
  const view = run.viewOf(call);
  const mayRead = source.kind === "file" && (source.isVirtual || run.facts.permissions.granted(source.real) !== "none");
  const open = (): number =>
    source.isVirtual ? view.open(source.path) : perform(call, () => openRealPath(source.real, O_RDONLY | O_NONBLOCK));
  const copied = withDescriptor(mayRead ? open() : -1, (file) => {
    const status = statusOf(file);
    return (
      status.isFile() && { bytes: readAll(file, LARGEST_COPY, Math.min(status.size, LARGEST_COPY)), mode: status.mode }
    );
  });
  if (typeof copied === "object") run.trialChanges.setFile(path, copied.bytes, copied.mode);
  else run.trialChanges.setFile(path, new Uint8Array(), mode);
}
