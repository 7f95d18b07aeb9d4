import { close, open } from "../../../base/system/descriptor.ts";
import { O_RDONLY } from "../../../base/system/kernel.ts";
import { makeMemoryFile } from "../../../base/system/memory-files.ts";
import { pathOfDescriptor } from "../../../base/system/open-path.ts";

const MEMORY_FILE = /^\/memfd:hookcage-(\d+) \(deleted\)$/;

/** The files in memory that stand for paths during one run. */
export class MemoryFiles {
  readonly #files: { readonly path: string; readonly descriptor: number }[] = [];

  make(path: string, bytes: Uint8Array, mode: number, sealed: boolean): number {
    const descriptor = makeMemoryFile(`hookcage-${this.#files.length}`, bytes, mode, sealed);
    this.#files.push({ path, descriptor });
    return descriptor;
  }

  /** The path that a memory file stands for, given the file's name in /proc. */
  pathOf(opened: string): string | undefined {
    return this.#files[Number(MEMORY_FILE.exec(opened)?.[1])]?.path;
  }

  close(): void {
    for (const { descriptor } of this.#files) close(descriptor);
  }
}

/** A new descriptor of the same file, with a position of its own. */
export function reopen(descriptor: number, flags = O_RDONLY): number {
  return open(pathOfDescriptor(descriptor), flags);
}
