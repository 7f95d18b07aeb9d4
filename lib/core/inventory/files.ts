// Finds the files that an agent's profile lists. It reads only names.

import { basename, join, resolve } from "node:path";
import { listFolder, lstat, realPath } from "../../base/system/files.ts";
import { expandPath, isWithin } from "../../base/system/paths.ts";
import type { AgentPackage, Owner, Startable, StartPlace } from "../hosts/protocol/places.ts";
import { type Profile, words } from "../hosts/protocol/profile.ts";

/** A file in which an agent looks for something to start. It may turn out to be a link, a pipe or a folder. */
export interface AgentFile {
  readonly path: string;
  readonly holds: readonly Startable[];
  readonly owner: Owner;
  readonly package?: AgentPackage;
}

type Context = Pick<AgentFile, "owner" | "package"> & { readonly within?: string; readonly home?: string };

/** The agent's files in one folder of a project. Nothing outside `within` is listed, if that is given. */
export function filesOfProject(agent: Profile, folder: string, within?: string): AgentFile[] {
  const { project = [], packages } = agent.places?.() ?? {};
  const files = agent.projectFiles.map((name) => name.replace(/\/$/, "/**.json")).join(" ");
  return [
    ...filesAt(files ? [{ files, holds: ["hook"] }, ...project] : project, folder, { owner: "project", within }),
    ...filesOfPackages(agent, loosePackages(agent, folder, packages?.loose?.project, within), within),
  ];
}

/** The files in the agent's own folder and the administrator's, and those of the packages that are on in `workspace`. */
export function filesOfUser(agent: Profile, userFolder: string, workspace: string, home: string): AgentFile[] {
  const { user = [], packages } = agent.places?.() ?? {};
  const installed = packages?.installed(userFolder, workspace) ?? [];
  return [
    ...filesAt(user, userFolder, { owner: "user", home }),
    ...filesOfPackages(agent, [...installed, ...loosePackages(agent, userFolder, packages?.loose?.user)]),
  ];
}

function loosePackages(agent: Profile, folder: string, pattern?: string, within?: string): AgentPackage[] {
  const manifest = agent.places?.().packages?.loose?.manifest;
  if (!pattern || !manifest) return [];
  return matches(folder, pattern.split("/"), within)
    .filter((path) => lstat(join(path, manifest)))
    .map((path) => ({ name: basename(path), path }));
}

function filesOfPackages(agent: Profile, found: readonly AgentPackage[], within?: string): AgentFile[] {
  const { packages } = agent.places?.() ?? {};
  if (!packages) return [];
  return found.flatMap(({ name, path }) => {
    const real = within && !isWithin(realPath(path), within) ? path : realPath(path);
    return filesAt(packages.places, real, { owner: packages.owner, package: { name, path: real }, within });
  });
}

function filesAt(
  places: readonly StartPlace[],
  folder: string,
  { within, home = "/", ...context }: Context,
): AgentFile[] {
  return places.flatMap(({ files, holds, owner = context.owner }) =>
    words(files)
      .flatMap((pattern) => {
        const [start, rest] = /^~?\//.test(pattern) ? ["/", expandPath(pattern, "/", home)] : [folder, pattern];
        return matches(start, rest.split("/"), within);
      })
      .map((path) => ({ ...context, path, holds, owner })),
  );
}

/**
 * The paths under `path` that match the parts of a pattern. A place that cannot be searched counts as a match, so that
 * reading it reports the reason.
 */
function matches(path: string, parts: readonly string[], within?: string, seen = new Set<string>()): string[] {
  const [part, ...rest] = parts;
  const status = lstat(path);
  if (!status) return [];
  if (part === undefined) return [path];
  const real = status.isSymbolicLink() ? realPath(path) : path;
  if (within && !isWithin(real, within)) return [path];
  // In a clone, a link that leads nowhere here may lead somewhere on another machine.
  if (!lstat(real)?.isDirectory()) return within && lstat(real)?.isSymbolicLink() !== false ? [path] : [];
  try {
    // A folder that is closed to us would look empty to `lstat`.
    if (!part.startsWith("*") && lstat(`${path}/.`)) return matches(resolve(path, part), rest, within, seen);
    const entries = listFolder(path).sort((one, other) => (one.name < other.name ? -1 : 1));
    if (!part.startsWith("*")) return [path];
    if (!part.startsWith("**")) {
      const named = entries.filter(({ name }) => name.endsWith(part.slice(1)));
      return named.flatMap(({ name }) => matches(join(path, name), rest, within, seen));
    }
    if (seen.has(realPath(path))) return [];
    seen.add(realPath(path));
    return entries.flatMap(({ name }) => {
      const entry = join(path, name);
      const isMatch = name.endsWith(part.slice(2)) && !lstat(realPath(entry))?.isDirectory();
      return isMatch ? entry : matches(entry, parts, within, seen);
    });
  } catch {
    return [path];
  }
}
