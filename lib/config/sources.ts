import { join } from "node:path";
import { messageOf } from "../errors.ts";
import { decodeText, JsoncError, parseJsonc, propertiesOf, valueAt } from "../jsonc/parse.ts";
import type { Locations } from "../session/locations.ts";
import { inspect, readRegularFile } from "../system/files.ts";
import { sha256 } from "../system/sha256.ts";
import { HOOK_FILE_LIMIT, type HookFile, type HookFileOrigin, NO_HOOKS, parseHookFile } from "./hook-file.ts";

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

export interface SourceOptions {
  /** Whether Claude Code's managed settings leave its own hook files to us. */
  readonly managed?: boolean;
}

/** Reads every hook file that applies, in the order their results combine: the user's first. */
export function loadSources({ userFile, home, workspace }: Locations, { managed }: SourceOptions = {}): Source[] {
  const user = (path: string, native?: boolean): Source => loadSource({ scope: "user", path, native }, path);
  const repo = (name: string, native?: boolean): Source =>
    loadSource({ scope: "repo", path: join(workspace, name), native }, name);
  if (!managed) return [user(userFile), repo(REPOSITORY_FILE)];
  const nativeRepositoryFiles = workspace === home ? NATIVE_REPOSITORY_FILES.slice(1) : NATIVE_REPOSITORY_FILES;
  return [
    user(userFile),
    user(join(home, ".claude/settings.json"), true),
    repo(REPOSITORY_FILE),
    ...nativeRepositoryFiles.map((name) => repo(name, true)),
  ];
}

export function loadSource(origin: HookFileOrigin, name: string): Source {
  const absent = { ...origin, name, file: NO_HOOKS, text: null, sha256: null };
  let digest: string | null = null;
  try {
    // Unlike a failed look, a failed read tells an unreadable folder from an absent file.
    const bytes = readRegularFile(origin.path, HOOK_FILE_LIMIT)?.bytes;
    if (!bytes && inspect(origin.path)) throw new Error(`${origin.path} is a link to a file that does not exist`);
    if (!bytes) return absent;
    digest = sha256(bytes);
    const text = decodeText(origin.path, bytes);
    const file = parseHookFile(text, origin);
    if (!origin.native) return { ...absent, file, text, sha256: digest };
    const hooksText = nativeHooksText(origin.path, text);
    return hooksText === null ? absent : { ...absent, file, text: hooksText, sha256: sha256(hooksText) };
  } catch (error) {
    const named = error instanceof JsoncError || messageOf(error).includes(origin.path);
    return { ...absent, sha256: digest, error: named ? (error as Error) : new Error(`${origin.path}: ${error}`) };
  }
}

/** The agent rewrites its settings whenever a permission is granted, and that must not cost an approval. */
function nativeHooksText(path: string, text: string): string | null {
  const root = parseJsonc(path, text);
  const blocks = (root ? propertiesOf(root) : []).filter(({ name }) => name === "hooks");
  const events = blocks.flatMap(({ value }) => propertiesOf(value));
  if (events.length === 0) return null;
  const lines = events.map(({ name, value }) => `${JSON.stringify(name)}: ${JSON.stringify(valueAt(value), null, 2)}`);
  return `{ "hooks": {\n${lines.join(",\n")}\n} }\n`;
}
