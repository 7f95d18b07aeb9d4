import { join } from "node:path";
import { isPrivate } from "../session/locations.ts";
import { inspect, realPath } from "../system/files.ts";
import { outsidePathEntries } from "./policy/environment.ts";
import { isRepositoryContent, type SandboxRequest } from "./request.ts";

/** Finds a program that sets up the sandbox, and so runs outside it: never one that a repository or a hook supplied. */
export function findTrustedProgram(
  name: string,
  request: Pick<SandboxRequest, "environment" | "locations">,
): string | undefined {
  for (const folder of outsidePathEntries(request)) {
    if (!inspect(join(folder, name))) continue;
    const path = realPath(join(folder, name));
    const entry = inspect(path);
    if (!entry?.isFile() || (entry.mode & 0o111) === 0) continue;
    if (!isRepositoryContent(path, request.locations) && !isPrivate(path, request.locations)) return path;
  }
  return undefined;
}

/** The shell, up to the text it is to run: bash without start-up files, or sh where there is no bash. */
export function shellPrefix(request: SandboxRequest): string[] {
  const bash = ["/bin/bash", "/usr/bin/bash"].find((path) => inspect(path)) ?? findTrustedProgram("bash", request);
  return bash ? [bash, "--noprofile", "--norc", "-c"] : ["/bin/sh", "-c"];
}
