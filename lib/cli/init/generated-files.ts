// The schemas and types belong to the executable, not to the project: git ignores them, and commands renew them.

import { dirname, join } from "node:path";
import { lstat, realPath, tryReadText, writeAtomically } from "../../base/system/files.ts";
import { loadSources, REPOSITORY_FILE } from "../../core/config/sources.ts";
import { globTest } from "../../core/trust/pin-globs.ts";
import { locationsFor } from "../../core/workspace/locations.ts";
import type { Change, HookFolder } from "./hook-folder.ts";
import { ignoreFiles } from "./ignore-local.ts";
import { caseFileSchema, hookFileSchema } from "./json-schemas.ts";
import { hasOlderTypes, PACKAGES, TYPES_FOLDER, writeTypesFolder } from "./types-folder.ts";

export const HOOKS_SCHEMA = "hooks.schema.json";
export const CASES_SCHEMA = "cases.schema.json";

/** Writes the generated files that are missing or come from another build. It leaves links as they are. */
export async function generateFiles({ scope, path: folder }: Omit<HookFolder, "hookFile">): Promise<Change[]> {
  const renew = (name: string, isOld: (path: string) => boolean, write: (path: string) => void): Change => {
    const path = join(folder, name);
    const status = lstat(path);
    if (status && (status.isSymbolicLink() || !isOld(path))) return { path, action: "kept" };
    write(path);
    return { path, action: status ? "updated" : "created" };
  };
  const renewSchema = (name: string, text: string): Change =>
    renew(
      name,
      (path) => (tryReadText(path) ?? text) !== text,
      (path) => writeAtomically(path, text, { mode: 0o666, durable: false }),
    );
  const hadIgnoreFile = lstat(join(folder, ".gitignore")) !== undefined;
  const ignoring = ignoreFiles(folder, [HOOKS_SCHEMA, CASES_SCHEMA]);
  return [
    renewSchema(HOOKS_SCHEMA, await hookFileSchema(scope)),
    renewSchema(CASES_SCHEMA, caseFileSchema()),
    renew(TYPES_FOLDER, hasOlderTypes, writeTypesFolder),
    ...(ignoring ? [{ path: ignoring, action: hadIgnoreFile ? "updated" : "created" } as const] : []),
  ];
}

/** Renews the generated files of the folders that `init` has set up, as after an upgrade or in a fresh clone. */
export async function refreshGeneratedFiles(): Promise<void> {
  const locations = locationsFor(process.cwd(), process.env);
  const { workspace, userFile } = locations;
  // If a `pin` covers a generated file, renewing it would end the approval.
  const pins = loadSources(locations).flatMap(({ file }) => file.hooks.flatMap(({ handler }) => handler.pin ?? []));
  const isPinned = [HOOKS_SCHEMA, CASES_SCHEMA, ".gitignore", `${TYPES_FOLDER}/a`].some((name) =>
    pins.some((pin) => globTest(pin)(join(dirname(REPOSITORY_FILE), name))),
  );
  const inRepository = dirname(join(workspace, REPOSITORY_FILE));
  const folders = [
    { scope: "user", path: dirname(userFile) } as const,
    // The repository may not have been reviewed yet, so write nothing through its links.
    ...(realPath(inRepository) === inRepository && !isPinned ? [{ scope: "repo", path: inRepository } as const] : []),
  ];
  for (const folder of folders) {
    // Only editors need these files, so a read-only folder must not fail the command. `init` reports the cause.
    if (tryReadText(join(folder.path, "tsconfig.json"))?.includes(PACKAGES))
      await generateFiles(folder).catch(() => []);
  }
}
