import { basename, resolve } from "node:path";
import type { FileUse } from "../../base/shell/commands.ts";
import { anchored, LONGEST_PATH } from "../../base/shell/pathnames.ts";
import { lstat } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import { tracer } from "../../base/system/trace.ts";
import type { Locations } from "../workspace/locations.ts";

// Causes go into the audit log, so none of them quotes the call.
const EDITS_USER_FILE = "this call would change your own hook file, which only you should do.";
const EDITS_STATE = "this call would change hookcage's trust store or records, which only you should do.";

/** Why a file tool that changes `paths` must be held, if it must. */
export function editCause(paths: readonly string[], cwd: string, locations: Locations): string | undefined {
  const absolute = paths.map((path) => anchored(path.replace(/^~(?=\/)/, locations.home), cwd));
  // Some agents tidy a path before they open it, so that a long one can become short.
  const spellings = absolute.flatMap((path) => [path, resolve(path)]).filter((path) => path.length <= LONGEST_PATH);
  return changeCause(
    spellings.map((path) => ({ path, access: "write" })),
    locations,
  );
}

/** Says which of the user's own files `uses` would change, however they are spelt or linked. */
export function changeCause(uses: readonly FileUse[], { userFile, stateFolder }: Locations): string | undefined {
  const trace = tracer();
  const reaches = (own: string, { path, access }: FileUse): boolean => {
    const real = trace(path).path;
    // Removing the folder above ours removes ours. A program that is merely given ~/.config probably leaves it be.
    const coversFolder = access === "replace" || basename(real) === "hookcage";
    return [resolve(path), real].some((name) =>
      [own, trace(own).path].some((ours) => isWithin(name, ours) || (coversFolder && isWithin(ours, name))),
    );
  };
  const file = lstat(trace(userFile).path);
  const isHardLink = ({ path }: FileUse): boolean => {
    const entry = file && file.nlink > 1 ? lstat(trace(path).path) : undefined;
    return entry !== undefined && entry.ino === file?.ino && entry.dev === file.dev;
  };

  const changes = uses.filter(({ access }) => access !== "read");
  if (changes.some((use) => reaches(userFile, use) || isHardLink(use))) return EDITS_USER_FILE;
  return changes.some((use) => reaches(stateFolder, use)) ? EDITS_STATE : undefined;
}
