import { dirname } from "node:path";
import { lstat, readLink } from "./files.ts";

export interface Link {
  readonly path: string;
  readonly target: string;
}

/** Where a path really leads. */
export interface Trace {
  readonly path: string;
  readonly kind: "folder" | "file" | "absent";
  readonly firstMissing?: string;
  /** Every link followed on the way. Whoever can replace one decides where the path leads. */
  readonly links: readonly Link[];
}

export type Tracer = (path: string) => Trace;

/** The kernel's own limit. */
const MOST_LINKS = 40;

/** Makes a function that resolves absolute paths as the kernel would, looking at each name only once. */
export function tracer(): Tracer {
  const root: Trace = { path: "/", kind: "folder", links: [] };
  const known = new Map<string, Trace>([["/", root]]);

  const step = (from: Trace, name: string): Trace => {
    if (name === "" || name === ".") return from;
    if (name === ".." && from.kind === "folder") return { ...from, path: dirname(from.path) };
    const path = from.path === "/" ? `/${name}` : `${from.path}/${name}`;
    const entry = from.kind === "folder" ? lstat(path) : undefined;
    if (!entry) return { path, kind: "absent", firstMissing: from.firstMissing ?? path, links: from.links };
    if (!entry.isSymbolicLink()) return { path, kind: entry.isDirectory() ? "folder" : "file", links: from.links };

    const target = readLink(path);
    const links = [...from.links, { path, target }];
    if (links.length > MOST_LINKS) return { path, kind: "absent", firstMissing: path, links };
    const start: Trace = { ...(target.startsWith("/") ? root : from), links };
    return target.split("/").reduce((reached, part) => step(reached, part), start);
  };

  const trace: Tracer = (path) => {
    let result = known.get(path);
    if (!result) {
      const cut = path.lastIndexOf("/");
      result = step(trace(path.slice(0, cut) || "/"), path.slice(cut + 1));
      known.set(path, result);
    }
    return result;
  };
  return trace;
}
