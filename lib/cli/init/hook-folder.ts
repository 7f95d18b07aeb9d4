import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { Scope } from "../../core/config/scopes.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { REPOSITORY_FILE } from "../../core/config/sources.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { generateFiles, HOOKS_SCHEMA } from "./generated-files.ts";
import { ignoreLocalFile } from "./ignore-local.ts";
import { TSCONFIG } from "./types-folder.ts";

/** The scopes whose files a person starts with `init`. */
type OwnScope = Extract<Scope, "user" | "repo">;

/** Where one scope's hooks are written. */
export interface HookFolder {
  readonly scope: OwnScope;
  readonly path: string;
  readonly hookFile: string;
}

export interface Change {
  readonly path: string;
  readonly action: "created" | "updated" | "kept";
}

const INTRODUCTIONS: Readonly<Record<OwnScope, string>> = {
  repo: "This repository's hooks. They run confined, and only once approved with: hookcage trust",
  user: "Your own hooks. They run confined in every workspace, and need no approval.",
};

function starterFile(scope: OwnScope): string {
  return `// ${INTRODUCTIONS[scope]}
//
// The format is Claude Code's, with comments. "hookcage new NAME" adds a TypeScript hook.
// Built-in plugins and shell commands look like this:
//
//   "PreToolUse": [
//     { "matcher": "Bash", "hooks": [{ "type": "plugin", "name": "guard" }] }
//   ],
//   "Stop": [
//     { "hooks": [{ "type": "command", "command": "make lint >&2 || exit 2", "timeout": 120 }] }
//   ]
{
  "$schema": "./${HOOKS_SCHEMA}",
  "hooks": {}
}
`;
}

/** @throws HookcageError where writing a repository's files would reach beyond the repository. */
export function hookFolderOf(scope: OwnScope, { workspace, home, userFile }: Locations): HookFolder {
  if (!SCOPES[scope].inRepository) return { scope, path: dirname(userFile), hookFile: userFile };
  if (isWithin(home, workspace)) {
    throw new HookcageError(
      `${workspace} holds your home folder, so it cannot be a project. Change to one, or add --user for your own hooks.`,
    );
  }
  const hookFile = join(workspace, REPOSITORY_FILE);
  const link = [dirname(hookFile), hookFile].find((path) => !isWithin(realPath(path), workspace));
  if (link) throw new HookcageError(`${link} is a link that leaves the workspace. Remove it, then run: hookcage init`);
  return { scope, path: dirname(hookFile), hookFile };
}

/** Creates a file. Fails if anything is at `path`, even a link. */
export function createFile(path: string, text: string): void {
  writeFileSync(path, text, { flag: "wx" });
}

/** Creates whichever of the folder's standard files are missing, and renews the generated ones. */
export async function initialise({ scope, path: folder, hookFile }: HookFolder): Promise<Change[]> {
  if (lstat(realPath(folder))?.isDirectory() === false) {
    throw new HookcageError(`${folder} is not a folder. Move it away, then run the command again.`);
  }
  const ensure = (path: string, text: string): Change => {
    if (lstat(path)) return { path, action: "kept" };
    createFile(path, text);
    return { path, action: "created" };
  };
  mkdirSync(folder, { recursive: true });
  const own = [ensure(hookFile, starterFile(scope)), ensure(join(folder, "tsconfig.json"), TSCONFIG)];
  const generated = await generateFiles({ scope, path: folder });
  if (SCOPES[scope].inRepository) ignoreLocalFile(dirname(folder));
  return [...own, ...generated];
}
