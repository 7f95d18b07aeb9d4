import type { Layer, ViewEntry } from "./layer.ts";
import { type MemoryFiles, reopen } from "./memory.ts";

/** Hidden files for which a hook reads a substitute, such as git's settings without their logins. */
export class ServedTexts implements Layer {
  readonly #files = new Map<string, number>();

  constructor(
    private readonly texts: ReadonlyMap<string, string>,
    private readonly memory: MemoryFiles,
  ) {}

  /** The paths that the hook has looked at. */
  get used(): string[] {
    return [...this.#files.keys()];
  }

  entryAt(path: string): ViewEntry | undefined {
    return this.texts.has(path) ? { kind: "file" } : undefined;
  }

  namesIn(): undefined {
    return undefined;
  }

  open(path: string): number {
    const make = (): number => this.memory.make(path, Buffer.from(this.texts.get(path) ?? ""), 0o644, true);
    return reopen(this.#files.getOrInsertComputed(path, make));
  }
}
