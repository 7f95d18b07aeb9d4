import { join } from "node:path";
import { close, flock, open, readAll, writeAll } from "../../../base/system/descriptor.ts";
import { listFolder, makePrivateFolder, rename, unlink } from "../../../base/system/files.ts";
import { LOCK_EX, LOCK_NB, LOCK_SH, O_CREAT, O_EXCL, O_RDONLY, O_WRONLY } from "../../../base/system/kernel.ts";
import { sha256 } from "../../../base/system/sha256.ts";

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
      descriptor = open(`${path}.tmp`, O_WRONLY | O_CREAT | O_EXCL);
      flock(descriptor, LOCK_EX);
      writeAll(descriptor, names.join("\0"));
      rename(`${path}.tmp`, path);
    } catch {
      unlink(`${path}.tmp`);
    }
    return () => {
      unlink(path);
      close(descriptor);
    };
  }
}

function readIfHeld(path: string): string[] {
  const descriptor = open(path, O_RDONLY);
  if (descriptor < 0) return [];
  try {
    if (flock(descriptor, LOCK_SH | LOCK_NB) < 0) return readAll(descriptor).toString().split("\0");
    unlink(path);
    return [];
  } finally {
    close(descriptor);
  }
}
