import { basename, dirname, join } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { makeLink, setTimes } from "../../base/system/file-changes.ts";
import { lstat, makePrivateFolder, realPath, tryReadText, writeAtomically } from "../../base/system/files.ts";
import type { GitSetup } from "./reach/git.ts";
import { filesMatching } from "./reach/granted-paths.ts";
import { emptyFoldersFor, packDataFor, privateFoldersFor, type SandboxRequest, storesFor } from "./reach/request.ts";
import { toolchainsFor } from "./reach/toolchains.ts";

const DAY_MS = 86_400_000;

/** Creates a hook's private folders and copies of settings. On failure, gives a notice: the hook runs without them. */
export function prepareScratch(request: SandboxRequest, git?: GitSetup): string[] {
  try {
    const folders = privateFoldersFor(request);
    const standIns = git ? toolchainsFor(request).standIns.map(({ real }) => real) : [];
    for (const folder of [
      ...Object.values({ ...folders, ...storesFor(request) }),
      ...standIns,
      emptyFoldersFor(request),
      packDataFor(request),
    ])
      if (folder && !lstat(folder)) makePrivateFolder(folder);
    markAsUsed([folders.toolCache, folders.cache, ...standIns]);
    if (git) linkGrantsInTmp(request, folders.temporary);
    for (const [path, text] of git ? [...git.files, ...toolchainsFor(request).files] : []) {
      if (tryReadText(path) === text) continue;
      makePrivateFolder(dirname(path));
      writeAtomically(path, text, { durable: false });
    }
    return [];
  } catch (error) {
    return [`Hooks have no temporary or cache folder: ${messageOf(error)}. Run: hookcage doctor`];
  }
}

/** Scripts look for a file of /tmp through $TMPDIR, so what is granted in the one gets a link in the other. */
function linkGrantsInTmp(request: SandboxRequest, temporary: string): void {
  const { read, write } = request.hook.grants;
  const inTmp = [...read, ...write].filter((grant) => grant.startsWith("/tmp/"));
  for (const top of new Set(inTmp.map((grant) => grant.split("/", 3).join("/")))) {
    for (const path of filesMatching(top, request.locations).filter(lstat)) {
      // This fails, as it should, if a hook has made its own file of that name.
      makeLink(path, join(realPath(temporary), basename(path)));
    }
  }
}

/** Refreshes the caches' modification times, since a cache is removed once that time is a month old. */
function markAsUsed(caches: readonly string[]): void {
  for (const folder of caches) {
    const age = Date.now() - (lstat(folder)?.mtimeMs ?? 0);
    if (age > DAY_MS) setTimes(realPath(folder), undefined);
  }
}
