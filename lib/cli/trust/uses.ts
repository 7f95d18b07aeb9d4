import { join, normalize } from "node:path";
import type { ReviewedFile } from "../../client/review.ts";
import type { Handler } from "../../core/config/handler.ts";
import { commandsRunBy } from "../../core/scripts/command-line.ts";
import { packFilesNamedBy, packFilesUsedBy } from "../../core/scripts/pack-code.ts";
import { isInPack } from "../../core/trust/hook-folders.ts";
import { pinKey, pinsOf } from "../../core/trust/manifest.ts";
import type { Snapshot } from "../../core/trust/snapshot.ts";

/** Which hooks use which pinned files, as far as their code shows. Paths are relative to the approval's folder. */
export interface Uses {
  filesOf(handler: Handler): string[];
  useOf(path: string): ReviewedFile["use"];
}

export function usesIn({ source, manifest, reader, named }: Snapshot, pinned: ReadonlySet<string>): Uses {
  const asPinned = (paths: readonly string[]): string[] =>
    paths.map((path) => reader.relative(path)).filter((path) => pinned.has(path));
  const commands = source.file.hooks.flatMap(({ handler }) =>
    handler.type === "command" ? [handler] : commandsRunBy(handler),
  );
  const plugins = source.file.hooks.flatMap(({ handler }) => (handler.type === "plugin" && handler.path) || []);
  const started = new Set([...named, ...plugins.map(normalize), ...asPinned(commands.flatMap(packFilesNamedBy))]);
  // The review shows a pack's hooks one by one, so their files would only repeat that.
  const hookFiles = new Set(source.packs?.flatMap(({ folder, files }) => files.map(({ path }) => join(folder, path))));

  const known = new Map<string, string[]>();
  const filesOf = (handler: Handler): string[] =>
    known.getOrInsertComputed(pinKey(handler), () => {
      const mentioned = handler.type === "command" ? asPinned(packFilesUsedBy(handler)) : [];
      return [...new Set([...pinsOf(handler, manifest).files, ...mentioned]).difference(hookFiles)];
    });
  const loaded = new Set(source.file.hooks.flatMap(({ handler }) => filesOf(handler)));
  return {
    filesOf,
    useOf: (path) =>
      started.has(path) ? "started" : loaded.has(path) || !isInPack(path, manifest.hookFolders) ? "loaded" : "unused",
  };
}
