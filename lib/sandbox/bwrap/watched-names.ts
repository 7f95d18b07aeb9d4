import { messageOf } from "../../errors.ts";
import { quote } from "../../shell/quote.ts";
import { inspect, nodeFs, readLink, rename } from "../../system/files.ts";
import { statusOf } from "../../system/status.ts";
import type { Policy } from "../policy/policy.ts";

/** What a name was when the hook started: a link, the inode that was mounted there, or with neither, absent. */
interface WatchedName {
  readonly path: string;
  readonly linkTarget: string | undefined;
  readonly inode: number | undefined;
}

/**
 * Notes what the top-level protected names are, and gives the function that puts them back after the run.
 *
 * No mount can hold an absent name or a link, and a mount does not outlive its name being removed from outside the
 * sandbox, as by another hook. `handles` are those of the mounts, and must stay open so that no inode is reused.
 */
export function watchNames(
  names: readonly string[],
  { workspace, links }: Policy,
  handles: ReadonlyMap<string, number>,
): () => string[] {
  const mode = names.length > 0 ? inspect(workspace)?.mode : undefined;
  const watched = names.map((path): WatchedName => {
    const handle = handles.get(path);
    const linkTarget = links.find((link) => link.path === path)?.target;
    return { path, linkTarget, inode: handle === undefined ? undefined : statusOf(handle).ino };
  });
  return () => {
    // A hook could take away our permission to look into the workspace, or to rename in it.
    if (mode !== undefined && inspect(workspace)?.mode !== mode) nodeFs().chmodSync(workspace, mode & 0o7777);
    return watched.flatMap((name) => {
      try {
        return restore(name);
      } catch (error) {
        return [`A hook may have changed the protected path ${name.path}; look at it now (${messageOf(error)}).`];
      }
    });
  };
}

/** What appeared is renamed aside and never deleted, because a person may have made it while the hook ran. */
function restore({ path, linkTarget, inode }: WatchedName): string[] {
  const entry = inspect(path);
  const unchanged =
    linkTarget === undefined ? !entry || entry.ino === inode : entry?.isSymbolicLink() && readLink(path) === linkTarget;
  if (unchanged) return [];
  const aside = `${path}.hookcage-held-${Date.now()}${process.pid}`;
  if (entry) rename(path, aside);
  if (linkTarget !== undefined) nodeFs().symlinkSync(linkTarget, path);
  if (!entry) return [`The protected link ${path} was removed while a hook ran, and has been put back.`];
  return [
    `The protected path ${path} ${inode === undefined ? "appeared" : "was replaced"} while a hook ran, so it was ` +
      `renamed aside. If you want it, read it and run: mv -T ${quote(aside)} ${quote(path)}`,
  ];
}
