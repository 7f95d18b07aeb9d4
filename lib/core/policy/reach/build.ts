import { basename, dirname, join } from "node:path";
import { lstat } from "../../../base/system/files.ts";
import { ancestry, isWithin } from "../../../base/system/paths.ts";
import { tracer } from "../../../base/system/trace.ts";
import { type Access, hidingRules, isWritable, type Policy, standInFor } from "../../sandbox/cage/policy.ts";
import {
  BACKEND_FOLDERS,
  isBackendPath,
  RESOLVER_SETTINGS,
  ROOT_SECRETS,
  SYSTEM_FOLDERS,
} from "../../sandbox/cage/system-paths.ts";
import { isPattern, namesGrant } from "../../sandbox/cage/write-patterns.ts";
import { openCheckouts } from "../../workspace/checkouts.ts";
import type { Locations } from "../../workspace/locations.ts";
import { isHookcageFile } from "../../workspace/locations.ts";
import { outsidePathEntries } from "../../workspace/programs.ts";
import { agentFiles } from "./agent-files.ts";
import { confinedEnvironment } from "./environment.ts";
import type { GitSetup } from "./git.ts";
import { gitCopyFor } from "./git.ts";
import { grantedPaths } from "./granted-paths.ts";
import { authorityFiles, proxiesOf } from "./network-settings.ts";
import { ownScripts, packagesBeside, spelledFolders } from "./own-files.ts";
import { pathsForPrograms } from "./path-entries.ts";
import { pythonVariables } from "./python-path.ts";
import { emptyFoldersFor, packDataFor, privateFoldersFor, type SandboxRequest, storesFor } from "./request.ts";
import { RuleSet } from "./rule-set.ts";
import { toolchainsFor } from "./toolchains.ts";

/**
 * Decides what one run may do. It reads the file system and changes nothing. Order matters: each step overrides the
 * earlier steps, so no grant opens hookcage's own files. Protected paths are not among the rules: the supervisor checks
 * each path when a hook tries to change it.
 */
export async function buildPolicy(request: SandboxRequest, git: GitSetup): Promise<Policy> {
  const { home, workspace, userFile, stateFolder } = request.locations;
  const checkouts = openCheckouts(request.locations);
  const trace = tracer();
  const set = new RuleSet();
  const open = (paths: readonly string[], access: Access): void => {
    for (const path of paths) set.open(trace(path), access);
  };
  const limit = (paths: readonly string[], access: Access): void => {
    for (const path of paths) set.limit(trace(path), access);
  };
  const existing = (path: string): boolean => trace(path).kind !== "absent";
  const { network } = request.hook.grants;
  const workspaceAccess = request.hook.workspaceAccess;

  open(SYSTEM_FOLDERS, "read");
  if (SYSTEM_FOLDERS.some((folder) => home !== folder && isWithin(home, folder))) limit([home], "none");
  if (process.getuid?.() === 0) limit(ROOT_SECRETS.filter(existing), "none");
  if (network === true) open([RESOLVER_SETTINGS], "read");
  open(authorityFiles(request), "read");

  const programs = pathsForPrograms(outsidePathEntries(request), home, trace);
  const toolchains = toolchainsFor(request);
  open([...programs.readable, ...toolchains.readable], "read");
  limit(
    [...programs.credentials, ...toolchains.credentials].filter((path) => lstat(path)?.isSymbolicLink() === false),
    "none",
  );
  for (const path of spelledFolders(request)) set.keepLinks(trace(path));
  const scripts = await ownScripts(request, trace);
  const packages = packagesBeside(scripts, request).filter(existing);
  open([...git.readable, ...agentFiles(request, trace), ...scripts, ...packages], "read");

  const { pack } = request.hook.handler;
  const pluginData = packDataFor(request) === pack?.data ? pack?.data : undefined;
  if (pack && !request.hook.inRepository) open([pack.folder], "read");
  if (pluginData) open([pluginData], "write");

  if (workspaceAccess !== "none") open(checkouts, isWritable(workspaceAccess) ? "write" : "read");
  if (workspaceAccess !== "none") open(packagesAbove(request.locations), "read");
  // With "full" access, logins stay visible: a hook that rewrites git's settings would otherwise drop them.
  const withLogins = workspaceAccess === "full" ? [] : [...git.withoutLogins.keys()].filter((path) => set.opens(path));
  limit([...withLogins, ...git.secrets.filter((path) => lstat(path)?.isFile())], "none");
  const asked = grantedPaths(request, trace);
  const sockets = asked.filter(({ path, isSocket }) => isSocket && !isHookcageFile(path, request.locations));
  const grants = asked.filter(({ path, isSocket }) => !isSocket || lstat(path)?.isSocket());
  const granted = [...checkouts, ...grants.map(({ path }) => path), ...scripts];
  for (const grant of grants) set.open(grant, grant.access);
  const sealed = (): string[] => [userFile, stateFolder, process.execPath].map((path) => trace(path).path);
  const late = grants.filter(
    ({ path, kind, access }) =>
      access === "write" &&
      kind !== "folder" &&
      !isBackendPath(path) &&
      !sealed().some((own) => isWithin(path, own) || namesGrant(own, path)),
  );
  for (const grant of late) isPattern(grant.path) ? set.keepLinks(grant) : set.expect(grant);
  limit(BACKEND_FOLDERS, "none");

  limit([process.execPath], "read");
  limit([userFile, stateFolder], "none");
  // Under bwrap, the launcher starts inside the sandbox.
  open([process.execPath], "read");
  open([gitCopyFor(request), ...toolchains.files.keys()], "read");
  const { temporary, cache, state, toolCache, shm } = privateFoldersFor(request);
  const standIns = [{ path: "/dev/shm", real: shm }, ...toolchains.standIns].filter(({ real }) => existing(real));
  const stores: string[] = Object.values(storesFor(request) ?? {});
  const scratch = [temporary, cache, state, toolCache, shm, ...stores, ...toolchains.standIns.map(({ real }) => real)];
  open(scratch, "write");
  open([emptyFoldersFor(request)], "read");

  const mayBeListed = (folder: string): boolean =>
    !isWithin(home, folder) && !isWithin(trace(stateFolder).path, folder);
  const scriptFolders = [...new Set(scripts.map((path) => dirname(trace(path).path)))].filter(mayBeListed);
  // Bun finds node_modules by listing the folder that holds it.
  const otherFolders = [
    ...packages.filter((path) => path.endsWith("/node_modules")).map(dirname),
    ...toolchains.listable,
  ].filter(mayBeListed);
  const { rules, links } = set.finish();
  const writeGrants = grants.filter(({ access }) => access === "write").map(({ path }) => path);
  const cleanedSettings = [...toolchains.served].filter(
    ([path]) => isWithin(path, trace(toolCache).path) || standInFor(path, toolchains.standIns) || !set.opens(path),
  );
  const hidesInGrants = hidingRules(rules).some(({ path }) => granted.some((open) => isWithin(path, open)));
  return {
    home,
    workspace,
    checkouts,
    workspaceAccess,
    rules,
    links,
    listable: [...new Set([...scriptFolders, ...otherFolders])],
    scratch: scratch.map((folder) => trace(folder).path),
    // If the folder is itself a link, the place that it leads to keeps its protection.
    pluginData: pluginData && join(trace(dirname(pluginData)).path, basename(pluginData)),
    privateFolders: standIns.map(({ path, real }) => ({ path, real: trace(real).path })),
    writeGrants,
    needsWatching: hidesInGrants || late.length > 0 || withLogins.length > 0 || git.hasNeighbours,
    hasRulesInSystem: [...checkouts, home, ...writeGrants].some((path) => /^\/(usr|lib|$)/.test(path)),
    creatablePaths: late.map(({ path }) => path),
    gitFolders: git.folders,
    writesGit: request.hook.grants.git === "write" && workspaceAccess !== "none",
    caches: toolchains.caches,
    proxies: proxiesOf(request.environment),
    sockets: sockets.map(({ path }) => path),
    servedTexts: new Map([
      ...[...git.withoutLogins].filter(([path]) => withLogins.includes(path) && !set.opens(path)),
      ...cleanedSettings,
    ]),
    cleanedSettings: cleanedSettings.map(([path]) => path),
    isNeighboursSecret: (path) => !granted.some((open) => isWithin(path, open)) && git.isSecret(path),
    isCheck: request.hook.role === "check",
    network,
    environment: { ...pythonVariables(request, scriptFolders), ...confinedEnvironment(request) },
  };
}

/** The node_modules above a worktree inside the main checkout. Node looks upwards, so the worktree may rely on them. */
function packagesAbove({ workspace, repository }: Locations): string[] {
  if (workspace === repository) return [];
  const folders = [...ancestry(dirname(workspace))].filter((folder) => isWithin(folder, repository));
  return folders.map((folder) => join(folder, "node_modules")).filter((path) => lstat(path)?.isDirectory());
}
