import { basename, dirname } from "node:path";
import { ENOENT } from "../../../base/system/kernel.ts";
import type { Layer, ViewEntry } from "./layer.ts";
import { type MemoryFiles, reopen } from "./memory.ts";

/** The changes of a trial, which must leave the disk as it is. The hook reads them back until it ends. */
export class TrialChanges implements Layer {
  readonly #entries = new Map<string, ViewEntry & { readonly descriptor?: number }>();

  constructor(private readonly memory: MemoryFiles) {}

  get hasGrown(): boolean {
    return this.#entries.size > 0;
  }

  entryAt(path: string): ViewEntry | undefined {
    return this.#entries.get(path);
  }

  namesIn(folder: string): string[] | undefined {
    const names = [...this.#entries.keys()].flatMap((path) => (dirname(path) === folder ? basename(path) : []));
    return names.length > 0 ? names : undefined;
  }

  open(path: string, flags?: number): number {
    const descriptor = this.#entries.get(path)?.descriptor;
    return descriptor === undefined ? -ENOENT : reopen(descriptor, flags);
  }

  /** For anything but a file. */
  set(path: string, entry: ViewEntry): void {
    this.#entries.set(path, entry);
  }

  setFile(path: string, bytes: Uint8Array, mode: number): void {
    this.#entries.set(path, { kind: "file", descriptor: this.memory.make(path, bytes, mode & 0o777, false) });
  }
}
