import { join } from "node:path";
import { AT_FDCWD, close, LOCK, OPEN, open, readAll, writeAll } from "../../../base/system/descriptor.ts";
import { listFolder, makePrivateFolder, rename } from "../../../base/system/files.ts";
import { sha256 } from "../../../base/system/sha256.ts";
import { syscall } from "../../../base/system/syscall.ts";

/**
 * The protected names that some running hook is free to create. What is there now may be that hook's work, so
 * overlapping runs, in any hookcage process, must not take it for the user's.
 *
 * Each run has a file and holds a lock on it, so one left by a run that was killed is known for what it is. A state
 * folder that cannot be used gets a notice elsewhere, and does not stop hooks.
 */
export class PendingNames {
  readonly #folder: string;

  constructor(stateFolder: string, workspace: string) {
    this.#folder = join(stateFolder, "pending", sha256(workspace).slice(0, 16));
  }

  read(): string[] {
    try {
      const files = listFolder(this.#folder).filter(({ name }) => !name.endsWith(".tmp"));
      return files.flatMap(({ name }) => readIfHeld(join(this.#folder, name)));
    } catch {
      return [];
    }
  }

  /** Publishes a run's names, and gives the function that withdraws them. */
  publish(names: readonly string[]): () => void {
    const path = join(this.#folder, `${process.pid}-${Bun.nanoseconds()}`);
    let descriptor = -1;
    try {
      makePrivateFolder(this.#folder);
      descriptor = open(`${path}.tmp`, OPEN.write | OPEN.create | OPEN.exclusive);
      syscall("flock", descriptor, LOCK.exclusive);
      writeAll(descriptor, names.join("\0"));
      rename(`${path}.tmp`, path);
    } catch {
      syscall("unlinkat", AT_FDCWD, `${path}.tmp`, 0);
    }
    return () => {
      syscall("unlinkat", AT_FDCWD, path, 0);
      close(descriptor);
    };
  }
}

function readIfHeld(path: string): string[] {
  const descriptor = open(path, OPEN.read);
  if (descriptor < 0) return [];
  try {
    if (syscall("flock", descriptor, LOCK.shared | LOCK.nonBlocking) < 0)
      return readAll(descriptor).toString().split("\0");
    syscall("unlinkat", AT_FDCWD, path, 0);
    return [];
  } finally {
    close(descriptor);
  }
}
