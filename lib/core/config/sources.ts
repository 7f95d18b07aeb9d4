import { join } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { lstat, readRegularFile } from "../../base/system/files.ts";
import { sha256 } from "../../base/system/sha256.ts";
import type { Locations } from "../workspace/locations.ts";
import { HOOK_FILE_LIMIT, type HookFile, type HookFileOrigin, NO_HOOKS } from "./hook-file.ts";
import { SCOPES } from "./scopes.ts";
import { DEFAULT_SETTINGS, type Settings } from "./settings.ts";

export const REPOSITORY_FILE = ".hookcage/hooks.json";
const NATIVE_REPOSITORY_FILES = [".claude/settings.json", ".claude/settings.local.json"];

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
}

export type SourceContent = Pick<Source, "file" | "text">;

/** Gives what `parse` gave before for the same key, or else calls it. */
export type Memo = (key: string, parse: () => SourceContent) => SourceContent;

export interface SourceOptions {
  /** Whether Claude Code's managed settings leave its own hook files to us. */
  readonly managed?: boolean;
}

/** Reads every hook file that applies, in the order their results combine: the user's first. */
export function loadSources(
  { userFile, home, workspace }: Locations,
  { managed }: SourceOptions = {},
  memo?: Memo,
): Source[] {
  const user = (path: string, native?: boolean): Source => loadSource({ scope: "user", path, native }, path, memo);
  const repo = (name: string, native?: boolean): Source =>
    loadSource({ scope: "repo", path: join(workspace, name), native }, name, memo);
  if (!managed) return [user(userFile), repo(REPOSITORY_FILE)];
  const nativeRepositoryFiles = workspace === home ? NATIVE_REPOSITORY_FILES.slice(1) : NATIVE_REPOSITORY_FILES;
  return [
    user(userFile),
    user(join(home, ".claude/settings.json"), true),
    repo(REPOSITORY_FILE),
    ...nativeRepositoryFiles.map((name) => repo(name, true)),
  ];
}

export function loadSource(origin: HookFileOrigin, name: string, memo: Memo = (_, parse) => parse()): Source {
  const absent = { ...origin, name, file: NO_HOOKS, text: null, sha256: null };
  let digest: string | null = null;
  try {
    // Unlike a failed look, a failed read tells an unreadable folder from an absent file.
    const bytes = readRegularFile(origin.path, HOOK_FILE_LIMIT)?.bytes;
    if (!bytes && lstat(origin.path)) throw new Error(`${origin.path} is a link to a file that does not exist`);
    if (!bytes) return absent;
    digest = sha256(bytes);
    const { file, text } = memo(JSON.stringify([origin, digest]), () => {
      const { sourceContent }: typeof import("./source-content.ts") = require("./source-content.ts");
      return sourceContent(bytes, origin);
    });
    return { ...absent, file, text, sha256: origin.native ? text && sha256(text) : digest };
  } catch (error) {
    const named = error instanceof Error && error.message.includes(origin.path);
    return { ...absent, sha256: digest, error: named ? error : new Error(`${origin.path}: ${messageOf(error)}`) };
  }
}

/**
 * The user's settings. `undefined` while their file cannot be used: it may ask for a stricter sandbox than the default,
 * so no hook may be confined by a guess.
 */
export function settingsOf(sources: readonly Source[]): Settings | undefined {
  const source = sources.find(({ scope }) => SCOPES[scope].holdsSettings);
  return source?.error ? undefined : (source?.file.settings ?? DEFAULT_SETTINGS);
}
