import type { Manifest } from "./manifest.ts";
import type { PinReader } from "./pin-reader.ts";

/** The pinned files that are no longer as approved, and the globs that now list others. */
export interface Changes {
  readonly files: ReadonlySet<string>;
  /** Each changed glob, with the files it has gained. */
  readonly globs: ReadonlyMap<string, readonly string[]>;
}

export function changesSince({ pins, globs }: Manifest, reader: PinReader): Changes {
  const files = new Set<string>();
  for (const approved of pins) {
    const now = attempt(() => reader.read(approved.path).pin);
    const same = now?.sha256 === approved.sha256 && now.executable === approved.executable;
    if (!same || now.target !== approved.target) files.add(approved.path);
  }
  const grown = new Map<string, string[]>();
  for (const { pattern, files: approved } of globs) {
    const known = new Set(approved);
    const gained = attempt(() => reader.list(pattern))?.filter((path) => !known.has(path)) ?? [pattern];
    if (gained.length > 0) grown.set(pattern, gained);
  }
  return { files, globs: grown };
}

export function changedPaths({ files, globs }: Changes): string[] {
  return [...new Set([...files, ...[...globs.values()].flat()])];
}

/** A file that has become unreadable or too large has changed. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
