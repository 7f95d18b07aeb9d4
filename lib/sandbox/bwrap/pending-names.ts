import { join } from "node:path";
import { AT_FDCWD } from "../../system/descriptor.ts";
import { listFolder, makePrivateFolder, peekText, writeAtomically } from "../../system/files.ts";
import { sha256 } from "../../system/sha256.ts";
import { ERRNO, syscall } from "../../system/syscall.ts";

let serial = 0;

/**
 * The protected names that some running hook is free to create. What is there now may be that hook's work, so
 * overlapping runs, in any hookcage process, must not take it for the user's.
 */
export class PendingNames {
  readonly #folder: string;

  constructor(stateFolder: string, workspace: string) {
    this.#folder = join(stateFolder, "pending", sha256(workspace).slice(0, 16));
  }

  read(): string[] {
    return (
      this.#attempt(() =>
        listFolder(this.#folder).flatMap(({ name }) => {
          const path = join(this.#folder, name);
          if (name.startsWith(".")) return [];
          if (syscall("kill", Number.parseInt(name, 10), 0) !== -ERRNO.ESRCH) return peekText(path)?.split("\0") ?? [];
          syscall("unlinkat", AT_FDCWD, path, 0);
          return [];
        }),
      ) ?? []
    );
  }

  /** Publishes a run's names, and gives the function that withdraws them. */
  publish(names: readonly string[]): () => void {
    const path = join(this.#folder, `${process.pid}-${serial++}`);
    this.#attempt(() => {
      makePrivateFolder(this.#folder);
      writeAtomically(path, names.join("\0"), { durable: false });
    });
    return () => void syscall("unlinkat", AT_FDCWD, path, 0);
  }

  /** A state folder that cannot be written gets a notice elsewhere, and does not stop hooks. */
  #attempt<T>(action: () => T): T | undefined {
    try {
      return action();
    } catch {
      return undefined;
    }
  }
}
