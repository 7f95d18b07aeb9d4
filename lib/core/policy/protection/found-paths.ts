import { dirname, join } from "node:path";
import { lstat } from "../../../base/system/files.ts";
import { ancestry, isWithin } from "../../../base/system/paths.ts";
import { type Trace, tracer } from "../../../base/system/trace.ts";
import { fold } from "./names.ts";

/** The protected paths found by reading a workspace's settings and scripts. Queries take case-folded paths. */
export class FoundPaths {
  readonly #trace = tracer();
  readonly #paths = new Set<string>();
  readonly #files = new Set<string>();
  #identities: { readonly count: number; readonly all: ReadonlySet<string> } | undefined;
  readonly #ways = new Set<string>();
  readonly #shadows = new Map<string, { readonly folder: string; readonly glob: Bun.Glob }>();

  constructor(private readonly workspace: string) {}

  /** Protects what a path leads to and every link on the way, and gives where it leads. */
  add(path: string): Trace {
    const trace = this.#trace(path);
    for (const step of [trace.path, ...trace.links.map((link) => link.path)]) {
      if (step === this.workspace || !isWithin(step, this.workspace)) continue;
      this.#paths.add(fold(step));
      this.#addWay(dirname(step));
    }
    if (trace.kind === "file") this.noteFile(trace.path);
    return trace;
  }

  /** Remembers a protected file, so that hard links to it are protected too. Gives the path back. */
  noteFile(path: string): string {
    this.#files.add(path);
    return path;
  }

  /** Whether a real path, which is not folded, is a hard link to a protected file. */
  isAlias(path: string): boolean {
    const identity = identityIfLinked(path);
    if (identity === undefined) return false;
    if (this.#identities?.count !== this.#files.size) {
      const all = new Set([...this.#files].flatMap((file) => identityIfLinked(file) ?? []));
      this.#identities = { count: this.#files.size, all };
    }
    return this.#identities.all.has(identity);
  }

  /** Protects the files that match a glob, which is relative to the workspace. */
  addShadow(pattern: string): void {
    if (this.#shadows.has(pattern)) return;
    const literal = /^(?:\\.|[^\\{*?[])*/.exec(pattern)?.[0].replace(/\\(.)/g, "$1") ?? "";
    const folder = fold(join(this.workspace, dirname(`${literal}_`)));
    this.#shadows.set(pattern, { folder, glob: new Bun.Glob(fold(pattern)) });
  }

  /** Whether a path, or a folder between it and `top`, is protected. */
  covers(path: string, top: string): boolean {
    for (let step = path; step.length > top.length; step = step.slice(0, step.lastIndexOf("/"))) {
      if (this.#paths.has(step)) return true;
    }
    return this.#isShadow(path);
  }

  leadsTo(path: string): boolean {
    return this.#ways.has(path) || this.#isShadow(`${path}/__init__.py`);
  }

  #isShadow(path: string): boolean {
    for (const { folder, glob } of this.#shadows.values()) {
      if (path.startsWith(folder) && glob.match(path.slice(fold(this.workspace).length + 1))) return true;
    }
    return false;
  }

  #addWay(folder: string): void {
    for (const step of ancestry(folder)) {
      if (!isWithin(step, this.workspace)) return;
      this.#ways.add(fold(step));
    }
  }
}

function identityIfLinked(path: string): string | undefined {
  const status = lstat(path);
  return status?.isFile() && status.nlink > 1 ? `${status.dev}:${status.ino}` : undefined;
}
