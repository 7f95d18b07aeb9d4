export type Kind = "folder" | "file" | "link" | "absent";

export interface ViewEntry {
  readonly kind: Kind;
  /** For a link. */
  readonly target?: string;
}

/** Something that a hook is shown in place of what the kernel would show it. All paths are absolute and real. */
export interface Layer {
  /** Set once it may have a say on a path where it had none before. */
  readonly hasGrown?: boolean;
  /** `undefined` where this layer has no say. */
  entryAt(path: string): ViewEntry | undefined;
  /** The names that it may add to a folder, or `undefined` if it changes nothing there. */
  namesIn(folder: string): Iterable<string> | undefined;
  /** Opens one of its files for reading. Gives a new descriptor or a negative errno. */
  open(path: string): number;
}
