import { chmodSync, readlinkSync, renameSync, symlinkSync } from "node:fs";
import { messageOf } from "../../errors.ts";
import { quote } from "../../shell/quote.ts";
import { inspect } from "../../system/files.ts";
import type { WatchedName } from "./plan.ts";

/**
 * Puts the watched names back as they were. What appeared is renamed aside and never deleted, because a person may
 * have made it while the hook ran.
 */
export function restoreWatchedNames(watched: readonly WatchedName[]): string[] {
  return watched.flatMap((name) => {
    try {
      return restore(name);
    } catch (error) {
      return [`A hook may have changed the protected path ${name.path}; look at it now (${messageOf(error)}).`];
    }
  });
}

function restore({ path, linkTarget }: WatchedName): string[] {
  const entry = inspect(path);
  if (linkTarget === undefined ? !entry : entry?.isSymbolicLink() && readlinkSync(path) === linkTarget) return [];
  const aside = `${path}.hookcage-held-${Date.now()}`;
  if (entry) renameSync(path, aside);
  if (linkTarget !== undefined) symlinkSync(linkTarget, path);
  if (!entry) return [`The protected link ${path} was removed while a hook ran, and has been put back.`];
  return [
    `The protected path ${path} appeared while a hook ran, so it was renamed aside. ` +
      `If you want it, read it and run: mv -T ${quote(aside)} ${quote(path)}`,
  ];
}

/** A hook could take away our permission to look into the workspace or to rename in it. Gives a way to undo that. */
export function rememberMode(folder: string): () => void {
  const mode = inspect(folder)?.mode;
  return () => {
    if (mode !== undefined && inspect(folder)?.mode !== mode) chmodSync(folder, mode & 0o7777);
  };
}
