import { messageOf } from "../../base/errors.ts";
import { lstat, readRegularFile } from "../../base/system/files.ts";
import { sha256 } from "../../base/system/sha256.ts";
import type { Pack } from "./handler.ts";
import { HOOK_FILE_LIMIT, type HookFile, type HookFileOrigin, NO_HOOKS } from "./hook-file.ts";
import { SCOPES } from "./scopes.ts";

/** A hook file as it is on disk now. */
export interface Source extends HookFileOrigin {
  /** Relative to the workspace for a repository's file, so that worktrees agree on it. */
  readonly name: string;
  /** Empty when the file is absent or invalid. */
  readonly file: HookFile;
  /** The text an approval covers: the whole file, or only the `hooks` of a native one. `null` when there is none. */
  readonly text: string | null;
  readonly sha256: string | null;
  /** Why the file cannot be used at all. */
  readonly error?: Error;
  /** How to fix `error`, when its cause is outside the file's text. */
  readonly fix?: string;
  /** The packs whose hooks are among the file's. `sha256` covers them. */
  readonly packs?: readonly Pack[];
  /** Set for a file that most people lack, so that its absence is not reported. */
  readonly optional?: true;
  /** Set for the user's own hooks while the agent runs them itself. hookcage then only records them. */
  readonly runByAgent?: boolean;
  /** The digests that the organisation has approved for everyone. */
  readonly preapproved?: readonly string[];
}

export type SourceContent = Pick<Source, "file" | "text">;

/** Gives the cached result for `key`, or else calls `parse`. */
export type Memo = (key: string, parse: () => SourceContent) => SourceContent;

export const unremembered: Memo = (_, parse) => parse();

export function loadSource(origin: HookFileOrigin, name: string, memo: Memo = unremembered): Source {
  const absent = { ...origin, name, file: NO_HOOKS, text: null, sha256: null };
  let digest: string | null = null;
  let bytes: Buffer | undefined;
  try {
    // Read before calling `lstat`, which cannot tell an unreadable folder from an absent file.
    bytes = readRegularFile(origin.path, HOOK_FILE_LIMIT)?.bytes;
    if (!bytes && lstat(origin.path)) throw new Error(`${origin.path} is a link to a file that does not exist`);
    if (!bytes) return absent;
    digest = sha256(bytes);
    const { file, text } = memo(JSON.stringify([origin, digest]), () =>
      contentReader().sourceContent(bytes as Buffer, origin),
    );
    return { ...absent, file, text, sha256: origin.native ? text && sha256(text) : digest };
  } catch (error) {
    const named = error instanceof Error && error.message.includes(origin.path);
    // A syntax error must not cancel `"required": true`.
    const required =
      bytes !== undefined && SCOPES[origin.scope].declares.includes("required") && contentReader().seemsRequired(bytes);
    const file = required ? { ...NO_HOOKS, declared: { required } } : NO_HOOKS;
    return { ...absent, file, sha256: digest, error: named ? error : new Error(`${origin.path}: ${messageOf(error)}`) };
  }
}

/** Loaded on demand, since most events find the parsed files in the session's cache. */
function contentReader(): typeof import("./source-content.ts") {
  return require("./source-content.ts");
}
