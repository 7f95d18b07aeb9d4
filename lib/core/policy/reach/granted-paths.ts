import { dirname, extname, isAbsolute, join, resolve } from "node:path";
import { HookcageError, messageOf } from "../../../base/errors.ts";
import { nodeFs } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { expandPath, isWithin } from "../../../base/system/paths.ts";
import { type Trace, type Tracer, tracer } from "../../../base/system/trace.ts";
import { isPattern, namesGrant } from "../../sandbox/cage/write-patterns.ts";
import { isRepositoryContent, locate, openCheckouts } from "../../workspace/checkouts.ts";
import { isHookcageFile, type Locations } from "../../workspace/locations.ts";
import type { SandboxRequest } from "./request.ts";

export interface GrantedPath extends Trace {
  readonly access: "read" | "write";
  /** As it is written in the hook file. */
  readonly spelling: string;
  /** Set for a `sockets` grant, which opens the path only if a socket is there. */
  readonly isSocket?: true;
}

export function expandGrant(spelling: string, { workspace, home }: Locations): string {
  const plain = spelling.replace(/^\$\{?HOME\}?(?=\/|$)/, "~").replace(/^\$\{?\w+_PROJECT_DIR\}?(?=\/|$)/, ".");
  return expandPath(plain, workspace, home);
}

/**
 * Resolves a hook's `read`, `write` and `sockets` grants.
 * @throws HookcageError when one leads through a link that a repository or a hook could have aimed elsewhere.
 */
export function grantedPaths(request: SandboxRequest, trace: Tracer): GrantedPath[] {
  const { locations, environment } = request;
  const { read, write, envFile, sockets = [] } = request.hook.grants;
  const grant = (spelling: string, access: "read" | "write"): GrantedPath => ({
    ...trace(expandGrant(spelling, locations)),
    access,
    spelling,
  });
  const granted = [
    ...read.flatMap((path) => filesMatching(path, locations)).map((path) => grant(path, "read")),
    ...write.map((path) => grant(path, "write")),
    ...sockets.map((path): GrantedPath => ({ ...grant(path, "read"), isSocket: true })),
  ];
  const file = envFile ? environment.CLAUDE_ENV_FILE : undefined;
  if (file && isAbsolute(file) && !isPattern(file) && trace(resolve(file)).kind !== "folder")
    granted.push(grant(file, "write"));

  const writable = granted.filter(({ access }) => access === "write").map(({ path }) => path);
  const changeable = isRepositoryContent(locations.workspace, locations)
    ? [...openCheckouts(locations), ...writable]
    : writable;
  const escapeOf = ({ path, links }: Trace): string | undefined =>
    links.find((link) => changeable.some((root) => isWithin(link.path, root) && !isWithin(path, root)))?.path;
  for (const each of granted) {
    const link = escapeOf(each);
    if (!link) continue;
    throw new HookcageError(
      `its grant leads to ${each.path} through the link ${link}, which hooks can change. Grant the real path instead`,
    );
  }

  // A grant inside the workspace also applies in each worktree, unless a link there leads out of the worktree. A grant
  // outside it, such as ../shared, is not repeated.
  const inWorktrees = granted.flatMap(({ spelling, access, isSocket }) => {
    const place = locate(expandGrant(spelling, locations), [locations.workspace]);
    if (!place) return [];
    return (locations.worktrees ?? []).map((folder) => ({
      ...trace(join(folder, place.relative)),
      access,
      spelling,
      isSocket,
    }));
  });
  return [...granted, ...inWorktrees.filter((each) => !escapeOf(each))];
}

/** The files that a `read` grant with a `*` covers now. Any other grant stands for itself. */
export function filesMatching(spelling: string, locations: Locations): string[] {
  if (!isPattern(spelling)) return [spelling];
  const pattern = expandGrant(spelling, locations);
  const files = listEntries(dirname(pattern)).filter(({ isFolder, isLink }) => !isFolder && !isLink);
  return files.map(({ name }) => join(dirname(pattern), name)).filter((path) => namesGrant(path, pattern));
}

/**
 * With no supervisor, the kernel can grant only what exists. So absent write grants are created first: as a file if
 * the name has an extension, and otherwise as a folder.
 */
export function createWriteGrants(request: SandboxRequest): void {
  const { locations, environment } = request;
  for (const { path, kind, access, spelling } of grantedPaths(request, tracer())) {
    if (access !== "write" || kind !== "absent" || isPattern(path) || isHookcageFile(path, locations)) continue;
    const isFile = spelling === environment.CLAUDE_ENV_FILE || (extname(spelling) !== "" && !spelling.endsWith("/"));
    try {
      nodeFs().mkdirSync(isFile ? dirname(path) : path, { recursive: true });
      if (isFile) nodeFs().writeFileSync(path, "", { flag: "a", mode: 0o600 });
    } catch (error) {
      throw new HookcageError(`its write grant ${path} cannot be created (${messageOf(error)})`);
    }
  }
}
