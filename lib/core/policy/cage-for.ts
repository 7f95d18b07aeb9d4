import { holdsCapability } from "../../base/system/capabilities.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import { CAP_DAC_OVERRIDE } from "../../base/system/kernel.ts";
import type { Cage } from "../sandbox/cage/cage.ts";
import type { ProtectedNames } from "../sandbox/cage/permissions.ts";
import type { ApprovedCheckouts } from "../trust/approved-checkouts.ts";
import { workingFolderOf } from "../workspace/checkouts.ts";
import type { Locations } from "../workspace/locations.ts";
import { SessionFiles } from "../workspace/session-files.ts";
import { acrossCheckouts } from "./protection/across-checkouts.ts";
import { ProtectedPaths } from "./protection/protected-paths.ts";
import { buildPolicy } from "./reach/build.ts";
import type { GitSetup } from "./reach/git.ts";
import type { SandboxRequest } from "./reach/request.ts";
import { emptyFoldersFor, listenersFolderFor, privateFoldersFor, storesFor } from "./reach/request.ts";
import { mayGoUnwatched } from "./watching.ts";

/** Works out everything the sandbox needs to know about one run. It reads the disk, and changes nothing. */
export async function cageFor(
  request: SandboxRequest,
  git: GitSetup,
  approved: ApprovedCheckouts | undefined,
): Promise<Cage> {
  const { hook, locations, environment, sessionFolder } = request;
  const { backend, landlockAbi } = hook.sandbox;
  const { state, tmp, toolCache } = privateFoldersFor(request);
  const policy = await buildPolicy(request, git);
  const isSupervised = whyNoSupervisor(request) === undefined;
  return {
    policy,
    protectedNames: protectedNamesFor(request, sessionFolder),
    cwd: workingFolderOf(locations),
    approved,
    ownEdits:
      approved && hook.role === "check"
        ? { record: `${toolCache}.edits`, isAnothers: (path) => approved.isAnothersFile(path) }
        : undefined,
    backends: { wanted: backend === "off" ? "auto" : backend, landlockAbi, whereabouts: { locations, environment } },
    isSupervised,
    mayGoUnwatched: isSupervised && !policy.needsWatching && mayGoUnwatched(request, approved),
    overridesModes: isRootInAnothersWorkspace(locations),
    hasGrantedVariables: hook.grants.env.length > 0,
    hasHelpers: hook.grants.helpers === true,
    isTrial: request.trial === true,
    folders: {
      state: Object.values({ state, ...storesFor(request) }).map(realPath),
      tmp,
      empty: realPath(emptyFoldersFor(request)),
      listeners: listenersFolderFor(request),
    },
  };
}

/** Git's answers are remembered in `sessionFolder`, if there is one. */
export function protectedNamesFor(request: SandboxRequest, sessionFolder?: string): ProtectedNames {
  const { locations, environment, userHooks = [] } = request;
  return acrossCheckouts(locations, (each) => new ProtectedPaths(each, environment, userHooks, sessionFolder));
}

/** Typical of a container: root works on a checkout that is mounted from outside and owned by another user. */
function isRootInAnothersWorkspace({ workspace }: Locations): boolean {
  return process.getuid?.() === 0 && holdsCapability(CAP_DAC_OVERRIDE) && (lstat(workspace)?.uid ?? 0) !== 0;
}

/** Why a hook runs with no supervisor, if it does. */
export function whyNoSupervisor({ hook, sessionFolder }: SandboxRequest): string | undefined {
  const found = new SessionFiles(sessionFolder).read("no-supervisor");
  return found ?? (hook.sandbox.supervisor === false ? 'your hook file sets "supervisor": false' : undefined);
}

/** The cause is kept for this session only, since the next session may start in a different environment. */
export function rememberNoSupervisor({ sessionFolder }: SandboxRequest, cause: string): void {
  new SessionFiles(sessionFolder).write("no-supervisor", cause);
}
