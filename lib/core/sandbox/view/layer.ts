export type Kind = "folder" | "file" | "link" | "absent";

export interface ViewEntry {
  readonly kind: Kind;
  /** For a link. */
  readonly target?: string;
}

/** A set of virtual entries that a hook sees in place of the disk's. All paths are absolute and real. */
export interface Layer {
  /** Set once the layer may cover a path that it did not cover before, which makes cached answers invalid. */
  readonly hasGrown?: boolean;
  /** `undefined` for a path that this layer does not cover. */
  entryAt(path: string): ViewEntry | undefined;
  /** The names that the layer may add to a folder, or `undefined` if it changes nothing there. */
  namesIn(folder: string): Iterable<string> | undefined;
  /** Opens one of the layer's files for reading. Gives a new descriptor or a negative errno. */
  open(path: string): number;
}
