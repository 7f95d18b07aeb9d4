import * as v from "valibot";
import { sha256 } from "../../base/system/sha256.ts";
import type { Handler } from "../config/handler.ts";
import { programOf } from "../config/handler.ts";

const paths = v.array(v.string());

const PinSchema = v.object({
  /** Relative to the workspace, as are all paths here. */
  path: v.string(),
  /** `null` pins the absence of a file, or a link that leaves the workspace. */
  sha256: v.nullable(v.string()),
  executable: v.boolean(),
  /** Where `path` leads, when that is through a link. */
  target: v.nullable(v.string()),
});

/** The folders in which all code is pinned. */
const HookFoldersSchema = v.object({
  paths,
  /** Folders inside them that hold generated or installed code. */
  skipped: paths,
  /**
   * Packs. Their data is pinned too, except hidden names at the top, where Claude Code keeps its own markers. A pack in
   * node_modules is not skipped.
   */
  packs: v.optional(paths),
  /** Extensions that count as code besides the well-known ones, because a command runs such a file. */
  extensions: v.array(v.string()),
});

const HandlerPinsSchema = v.object({
  key: v.string(),
  files: paths,
  globs: paths,
  /** The files and globs that the handler only imports from the rest of the project. Absent up to 0.2.0. */
  imported: v.optional(v.object({ files: paths, globs: paths })),
});

/**
 * Everything an approval covers. It records what was found at review, so that checking it on each event takes
 * reading and hashing, and no parsing of shell or TypeScript.
 */
export const ManifestSchema = v.object({
  file: v.string(),
  /** The hook file's hash. `null` approves the file's absence. */
  sha256: v.nullable(v.string()),
  pins: v.array(PinSchema),
  /** The files that each glob matched. Globs come from `pin`, or watch for a new file that would shadow an import. */
  globs: v.array(v.object({ pattern: v.string(), files: paths })),
  /** The files of plugins, and where each of their imports led. */
  modules: v.array(v.object({ path: v.string(), imports: v.array(v.tuple([v.string(), v.string()])) })),
  /** The pins that each handler depends on. */
  handlers: v.array(HandlerPinsSchema),
  /** The files that the hook folders' shell scripts load, when no handler names those scripts. */
  sourced: paths,
  hookFolders: HookFoldersSchema,
  /** For large packs: the hash of a `PinTree`, which holds the pins that are left out of `pins`. */
  tree: v.optional(v.string()),
  /** Set for an approval of 0.1.0, which pinned only files that it saw loaded, and allowed missing plugin imports. */
  isFromFirstRelease: v.optional(v.literal(true)),
});

export type Pin = v.InferOutput<typeof PinSchema>;
export type HookFolders = v.InferOutput<typeof HookFoldersSchema>;
export type HandlerPins = v.InferOutput<typeof HandlerPinsSchema>;
export type Manifest = v.InferOutput<typeof ManifestSchema>;

export const NO_HOOK_FOLDERS: HookFolders = { paths: [], skipped: [], extensions: [] };

/** Names a handler by the fields that decide what it pins. */
export function pinKey(handler: Handler): string {
  return sha256(JSON.stringify([...programOf(handler), handler.pin])).slice(0, 16);
}

export function pinsOf(handler: Handler, manifest: Manifest): HandlerPins {
  const key = pinKey(handler);
  return manifest.handlers.find((entry) => entry.key === key) ?? { key, files: [], globs: [] };
}

/**
 * The digest covers no absolute path, so every checkout of a commit has the same digest. The store binds it to one
 * repository. `handlers`, `sourced` and `hookFolders` are left out: they only say how the reviewed pins were found.
 */
export function digestOf({ file, sha256: content, pins, globs, modules }: Manifest): string {
  return sha256(
    JSON.stringify([
      "hookcage approval 1",
      file,
      content,
      pins.map((pin) => [pin.path, pin.sha256, pin.executable, pin.target]),
      globs.map((glob) => [glob.pattern, glob.files]),
      modules.map((module) => [module.path, module.imports]),
    ]),
  );
}
