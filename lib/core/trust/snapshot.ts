import { resolve } from "node:path";
import { realPath } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { Handler } from "../config/handler.ts";
import type { Source } from "../config/sources.ts";
import { commandsRunBy } from "../scripts/command-line.ts";
import { moduleGraph } from "../scripts/module-graph.ts";
import type { NamedScripts } from "../scripts/named-scripts.ts";
import { findScripts, type ScriptSearch } from "../scripts/named-scripts.ts";
import { PINNED_FILE_LIMIT, tooManyPins } from "../scripts/pin-limits.ts";
import { isPrivate, type Locations } from "../workspace/locations.ts";
import { digestOf, type Manifest, pinKey } from "./manifest.ts";
import { PinReader } from "./pin-reader.ts";

/** A repository's hook file and everything it pins, as they are now. */
export interface Snapshot {
  readonly source: Source;
  readonly manifest: Manifest;
  readonly digest: string;
  /** Holds the bytes that were hashed. */
  readonly reader: PinReader;
  /** By `pinKey`: what each handler runs that no digest can cover. */
  readonly unpinned: ReadonlyMap<string, readonly string[]>;
}

type Found = Pick<NamedScripts, "scripts" | "others" | "shadows">;

/**
 * Works out what approving `source` would cover. Nothing in the repository is evaluated.
 * @throws HookcageError past the limits on pinned files.
 */
export function takeSnapshot(source: Source, locations: Locations): Snapshot {
  const { workspace, home } = locations;
  const reader = new PinReader(workspace);
  const pinned = new Set<string>();
  const modules = new Map<string, [string, string][]>();
  const handlers: Manifest["handlers"] = [];
  const unpinned = new Map<string, string[]>();

  const known: ScriptSearch["known"] = new Map();
  const wanted = (path: string): boolean =>
    path !== workspace && isWithin(path, workspace) && !isPrivate(realPath(path), locations);
  const pin = (path: string): string => {
    if (pinned.add(path).size > PINNED_FILE_LIMIT) throw tooManyPins(source.path);
    return path;
  };
  const read = (path: string): Buffer | undefined =>
    wanted(path) ? reader.read(pin(reader.relative(path))).bytes : undefined;

  const discover = (handler: Handler): Found[] => {
    if (handler.type === "command") return [findScripts(handler, { workspace, home, wanted, read, known })];
    if (handler.path === undefined) return commandsRunBy(handler).flatMap(discover);
    const entry = resolve(workspace, handler.path);
    const graph = moduleGraph(realPath(entry), read);
    for (const [path, { imports }] of graph.modules) {
      const relative = imports.map(([specifier, target]): [string, string] => [specifier, reader.relative(target)]);
      modules.set(reader.relative(path), relative);
    }
    const others = graph.missing.map((name) => `${name} (not found in the workspace, so the plugin cannot load it)`);
    return [
      { scripts: new Set([entry, ...graph.modules.keys()].filter(wanted)), others: new Set(others), shadows: [] },
    ];
  };

  for (const { handler } of source.file.hooks) {
    const key = pinKey(handler);
    if (unpinned.has(key)) continue;
    const found = discover(handler);
    const paths = found.flatMap(({ scripts }) => [...scripts]);
    const others = found.flatMap(({ others }) => [...others]);
    const globs = [...new Set([...(handler.pin ?? []), ...found.flatMap(({ shadows }) => shadows)])];
    const listed = globs.flatMap((pattern) => reader.list(pattern));
    const files = [...new Set([...paths.map((path) => reader.relative(path)), ...listed])].map(pin);
    const leaving = files.filter((path) => reader.read(path).pin.target?.startsWith("/"));
    unpinned.set(key, [...others, ...leaving.map((path) => `${path} (a link that leaves the workspace)`)]);
    if (files.length + globs.length > 0) handlers.push({ key, files, globs });
  }

  const patterns = new Set(handlers.flatMap(({ globs }) => globs));
  const manifest: Manifest = {
    file: source.name,
    sha256: source.sha256,
    pins: [...pinned].sort().map((path) => reader.read(path).pin),
    globs: [...patterns].map((pattern) => ({ pattern, files: reader.list(pattern) })),
    modules: [...modules].map(([path, imports]) => ({ path, imports })),
    handlers,
  };
  return { source, manifest, digest: digestOf(manifest), reader, unpinned };
}
