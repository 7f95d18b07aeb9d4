import { basename, dirname, resolve } from "node:path";
import { lstat, realPath, tryReadText } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { ancestry, isWithin } from "../../../base/system/paths.ts";
import { outsideRepository } from "../../workspace/programs.ts";
import { containsCredential } from "./credentials.ts";
import { expandGrant } from "./granted-paths.ts";
import { privateFoldersFor, type SandboxRequest } from "./request.ts";
import { addToolSettings, type Locate, ownFolderOf, type Toolchains } from "./tool-settings.ts";
import type { Cache, ToolRow } from "./tool-table.ts";
import { BASE_FOLDERS, CHOOSES_INDEX, CHOOSES_VERSION, TOOLS } from "./tool-table.ts";

const known = new WeakMap<SandboxRequest, Toolchains>();

/** What the user's version and package managers need to behave as they do outside. Nothing is written. */
export function toolchainsFor(request: SandboxRequest): Toolchains {
  return known.getOrInsertComputed(request, findToolchains);
}

function findToolchains(request: SandboxRequest): Toolchains {
  const { environment, locations } = request;
  const { home, workspace } = locations;
  const isOutside = outsideRepository(locations);
  const given = (variable: string): string | undefined => {
    const path = environment[variable]?.split(":")[0];
    return path && isOutside(path) ? resolve(path) : undefined;
  };
  const bases: Record<string, string> = { "": "", "~": home };
  for (const [name, standard] of Object.entries(BASE_FOLDERS)) bases[name] = given(name) ?? `${home}/${standard}`;
  const locate: Locate = (variable, places) => {
    const moved = given(variable);
    if (moved) return [moved];
    return places.map((place) => bases[baseOf(place)] + place.slice(baseOf(place).length));
  };

  const toolchains: Toolchains = {
    readable: [],
    listable: [],
    credentials: [],
    variables: {},
    caches: [],
    standIns: [],
    served: new Map(),
    files: new Map(),
  };
  const { readable, credentials, variables } = toolchains;
  const { network } = request.hook.grants;
  // Go downloads into the home folder, not into XDG_CACHE_HOME.
  if (network) {
    variables.GOPATH = `${privateFoldersFor(request).toolCache}/go`;
    variables.GOMODCACHE = `${variables.GOPATH}/pkg/mod`;
  }
  const tools = Object.entries(TOOLS).filter(([, tool]) => !usesUsersCache(tool, request, locate));
  const installations = tools.flatMap(([, { installed = [] }]) => installed);
  for (const {
    variable = "",
    places,
    marker,
    needs,
    credentials: secrets,
    versionFiles,
    offlineOnly,
  } of installations) {
    if (offlineOnly && network) continue;
    // A variable can name a folder that is not the tool's, or that someone else has filled with links.
    const isMoved = [variable, ...places.map(baseOf)].some(given);
    const folder = locate(variable, places).find((place) =>
      isMoved ? existing(place, marker).length > 0 : lstat(place),
    );
    if (folder === undefined) continue;
    if (variable) variables[variable] = folder;
    // A whole project would pass for a folder of environments, so of a moved one only the environments are opened.
    const onlyMarked = isMoved && needs === "." && marker.startsWith("*/");
    const paths = onlyMarked
      ? existing(folder, marker).map((path) => path.slice(0, 1 - marker.length))
      : needs.split(" ").map((need) => (need === "." ? folder : `${folder}/${need}`));
    if (onlyMarked && !isWithin(home, realPath(folder))) toolchains.listable.push(realPath(folder));
    const staysInside = (path: string): boolean =>
      isWithin(realPath(path), realPath(folder)) && !isWithin(home, realPath(path));
    readable.push(...(isMoved ? paths.filter(staysInside) : paths));
    if (secrets) credentials.push(...existing(folder, secrets));
    if (!versionFiles) continue;
    const above = new Set([...ancestry(dirname(workspace)), home]);
    const files = [...above].flatMap((parent) => versionFiles.split(" ").map((name) => `${parent}/${name}`));
    // Inside a repository, a version file must be a regular file: a link could lead anywhere.
    readable.push(...files.filter((path) => lstat(path) && (isOutside(path) || lstat(path)?.isFile())));
  }

  for (const [name, value] of Object.entries(environment)) {
    if (!value || !CHOOSES_VERSION.test(name)) continue;
    const isVersion = /^\w[\w.+@ -]*(:\d[\w.-]*)*$/.test(value);
    if (isVersion || isOutside(value) || !request.hook.needsTrustedPath) variables[name] = value;
  }
  for (const [name, value] of Object.entries(environment)) {
    if (value && CHOOSES_INDEX.test(name) && !containsCredential(value)) variables[name] = value;
  }
  for (const [name, { cache }] of tools) if (cache) addCache(toolchains, request, name, cache, locate);
  addToolSettings(
    toolchains,
    request,
    tools.map(([, tool]) => tool),
    locate,
  );
  return toolchains;
}

/** Whether the user has granted a tool's own folder, so that the hook goes on using that and not one of its own. */
function usesUsersCache({ cache, settings = [] }: ToolRow, request: SandboxRequest, locate: Locate): boolean {
  const { read, write } = request.hook.grants;
  if (!cache || (cache.own && !cache.needsVariable)) return false;
  const [folder = ""] = locate(cache.variable ?? "", [cache.place]);
  const granted = (cache.own ? write : [...read, ...write]).map((grant) => expandGrant(grant, request.locations));
  const files = settings.flatMap(({ places }) => locate("", places));
  return granted.some((path) => isWithin(folder, path) || (isWithin(path, folder) && !files.includes(path)));
}

function addCache(toolchains: Toolchains, request: SandboxRequest, tool: string, cache: Cache, locate: Locate): void {
  const { variable = "", place, entry } = cache;
  const own = cache.own ? ownFolderOf(cache.own, request) : `${ownFolderOf("", request)}-${tool}`;
  if (cache.needsVariable) toolchains.variables[variable] = own;

  // A stand-in hides the real folder, so a repository's variable must not be able to put one anywhere.
  const [spelt = ""] = locate(variable, [place]).filter((path) => cache.own || basename(path) === basename(place));
  const users = lstat(spelt) && realPath(spelt);
  if (!users || isWithin(request.locations.home, users)) return;
  const origins = cache.origins && tryReadText(`${users}/${cache.origins}`);
  if (!origins || !/https?:\/\/[^/\s]+@/.test(origins)) toolchains.caches.push({ own, users, entry });
  if (cache.own) return;
  toolchains.standIns.push({ path: users, real: own });
  if (variable) toolchains.variables[variable] = users;
}

function baseOf(place: string): string {
  return place.slice(0, place.indexOf("/"));
}

/** The existing paths in `folder` that match a pattern with at most one `*`. */
function existing(folder: string, pattern: string): string[] {
  const [before = "", after] = `${folder}/${pattern}`.split(/\/\*(?=\/[^*]*$)/);
  const paths = after === undefined ? [before] : listEntries(before).map(({ name }) => `${before}/${name}${after}`);
  return paths.filter((path) => lstat(path));
}
