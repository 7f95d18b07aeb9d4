import { dirname, join } from "node:path";
import { lstat, realPath } from "../../../base/system/files.ts";
import { ancestry, isWithin } from "../../../base/system/paths.ts";
import { isPrivate, type Locations } from "../../workspace/locations.ts";
import { isProject } from "../../workspace/workspace.ts";
import { outsidePathEntries } from "./environment.ts";
import { isRepositoryContent, type SandboxRequest } from "./request.ts";

/** Finds a program that sets up the sandbox, and so runs outside it: never one that a repository or a hook supplied. */
export function findTrustedProgram(
  name: string,
  request: Pick<SandboxRequest, "environment" | "locations">,
): string | undefined {
  const { locations } = request;
  for (const folder of outsidePathEntries(request)) {
    if (!lstat(join(folder, name))) continue;
    const path = realPath(join(folder, name));
    const entry = lstat(path);
    if (!entry?.isFile() || (entry.mode & 0o111) === 0) continue;
    if (!isRepositoryContent(path, locations) && !isPrivate(path, locations) && !isInProject(path, locations))
      return path;
  }
  return undefined;
}

/** Hooks in any other project can write there, as into a virtual environment that is still on PATH. */
function isInProject(path: string, { home }: Locations): boolean {
  if (path.startsWith("/usr/bin/")) return false;
  return [...ancestry(dirname(path))].some((folder) => !isWithin(home, folder) && isProject(folder));
}

/** The shell, up to the text it is to run: bash without start-up files, or sh where there is no bash. */
export function shellPrefix(request: SandboxRequest): string[] {
  const bash = ["/bin/bash", "/usr/bin/bash"].find((path) => lstat(path)) ?? findTrustedProgram("bash", request);
  return bash ? [bash, "--noprofile", "--norc", "-c"] : ["/bin/sh", "-c"];
}
