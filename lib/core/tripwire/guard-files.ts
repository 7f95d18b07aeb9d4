import { dirname } from "node:path";
import { recallJson } from "../../base/json.ts";
import type { Environment } from "../../base/system/environment.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import { isGuard, namesCode } from "../config/handler.ts";
import { SCOPES } from "../config/scopes.ts";
import type { Source } from "../config/source.ts";
import type { Session } from "../workspace/session.ts";

const MEMORY = "guard-files.json";

interface RememberedFiles {
  readonly guards: string;
  readonly paths: readonly string[];
  readonly stamp: string;
}

/**
 * The scripts and plugins of the user's own guards, with all that they load. Finding them means parsing them, so the
 * session remembers the list until a guard, one of the files or one of their folders changes.
 */
export function guardFiles(
  sources: readonly Source[],
  { files, locations }: Session,
  { PATH }: Environment,
): readonly string[] {
  const guards = sources
    .filter(({ scope }) => !SCOPES[scope].needsApproval)
    .flatMap(({ path, file }) => file.hooks.filter(isGuard).map(({ handler }) => ({ hookFile: path, handler })))
    .filter(({ handler }) => namesCode(handler));
  if (guards.length === 0) return [];

  const key = JSON.stringify([guards, locations.workspace, PATH]);
  const remembered = recallJson<RememberedFiles>(files.read(MEMORY));
  if (remembered?.guards === key && remembered.stamp === stampOf(remembered.paths)) return remembered.paths;

  const { codeOf }: typeof import("../scripts/own-hook-code.ts") = require("../scripts/own-hook-code.ts");
  const paths = [...new Set(guards.flatMap((guard) => codeOf(guard, locations, PATH)))];
  files.write(MEMORY, JSON.stringify({ guards: key, paths, stamp: stampOf(paths) } satisfies RememberedFiles));
  return paths;
}

/** A fingerprint of the files and their folders. Folders count because a new file can change where an import leads. */
function stampOf(paths: readonly string[]): string {
  const entries = [...paths, ...new Set(paths.map(dirname))].map((path) => lstat(realPath(path)));
  return entries.map((entry) => `${entry?.ino} ${entry?.size} ${entry?.mtimeMs}`).join();
}
