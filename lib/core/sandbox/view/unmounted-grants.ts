import { withFileRightsOnly } from "../../../base/system/capabilities.ts";
import { lstat, tryReadLink } from "../../../base/system/files.ts";
import { EACCES, O_NOCTTY, O_NONBLOCK, O_RDONLY } from "../../../base/system/kernel.ts";
import { openRealPath, withDescriptor } from "../../../base/system/open-path.ts";
import { statusOf } from "../../../base/system/status.ts";
import type { Layer, ViewEntry } from "./layer.ts";
import { reopen } from "./memory.ts";

/** Under bwrap: the write grants that have no mount, because they did not exist when the hook started. */
export class UnmountedGrants implements Layer {
  constructor(private readonly covers: (path: string) => boolean) {}

  entryAt(path: string): ViewEntry | undefined {
    if (!this.covers(path)) return undefined;
    const status = lstat(path);
    if (status?.isSymbolicLink()) return { kind: "link", target: String(tryReadLink(path)) };
    return { kind: !status ? "absent" : status.isDirectory() ? "folder" : "file" };
  }

  namesIn(folder: string): string[] | undefined {
    return this.covers(folder) ? [] : undefined;
  }

  /** Never opens a folder: from such a descriptor, `..` would lead out of the hook's mounts. */
  open(path: string): number {
    return withFileRightsOnly(() =>
      withDescriptor(openRealPath(path), (handle) =>
        statusOf(handle).isDirectory() ? -EACCES : reopen(handle, O_RDONLY | O_NONBLOCK | O_NOCTTY),
      ),
    );
  }
}
