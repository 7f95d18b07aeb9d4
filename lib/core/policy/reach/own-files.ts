import { dirname, isAbsolute, join, resolve } from "node:path";
import { languageByName } from "../../../base/shell/languages.ts";
import { lstat, realPath, tryReadText } from "../../../base/system/files.ts";
import { S_IWOTH } from "../../../base/system/kernel.ts";
import { ancestry, isWithin } from "../../../base/system/paths.ts";
import type { Tracer } from "../../../base/system/trace.ts";
import type { CommandHandler } from "../../config/handler.ts";
import { isRepositoryContent } from "../../workspace/checkouts.ts";
import { expandGrant } from "./granted-paths.ts";
import type { SandboxRequest } from "./request.ts";

/** The scripts that a command needs to read and that the workspace grant does not cover. */
export async function ownScripts(request: SandboxRequest, trace: Tracer): Promise<string[]> {
  const { locations } = request;
  const { handler, inRepository } = request.hook;
  // A pack outside the repository can read its own folder, but gains no file by naming it.
  if (handler.type !== "command" || (handler.pack && !inRepository)) return [];
  const { workspace, home } = locations;
  const workspaceIsClosed = request.hook.workspaceAccess === "none";
  // A script that the user has granted to their own hook runs as well as one that the command names.
  const granted = inRepository
    ? []
    : request.hook.grants.read.map((path) => expandGrant(path, locations)).filter(languageByName);
  const namesPath = [handler.command, ...(handler.args ?? []), ...granted].some((text) => text.includes("/"));
  if (!workspaceIsClosed && (inRepository || !namesPath)) return [];

  const wanted = (path: string): boolean => {
    const { path: real, kind, links } = trace(path);
    if (kind !== "file") return false;
    if (inRepository) return isWithin(path, workspace) && isWithin(real, workspace);
    // Skip anything in or reached through the repository, which must not be able to open files by naming them.
    return ![real, ...links.map((link) => link.path)].some((step) => isRepositoryContent(step, locations));
  };
  const { findScripts } = await import("../../scripts/named-scripts.ts");
  const read = (path: string): Buffer => Buffer.from(tryReadText(path) ?? "");
  const commands = [handler, ...granted.map((command): CommandHandler => ({ type: "command", command, args: [] }))];
  return commands.flatMap((command) => [...findScripts(command, { workspace, home, wanted, read }).scripts]);
}

/** The packages that Node and Bun would find for the JavaScript among a hook's own scripts. */
export function packagesBeside(scripts: readonly string[], { locations }: SandboxRequest): string[] {
  const modules = scripts.filter((path) => languageByName(path) === "javascript").map(realPath);
  const folders = [...new Set(modules.flatMap((path) => [...ancestry(dirname(path))]))];
  // Anyone can put files in a folder such as /tmp, and a link among them could lead anywhere.
  const isUsersOwn = (folder: string): boolean =>
    lstat(folder)?.uid === process.getuid?.() &&
    !((lstat(folder)?.mode ?? 0) & S_IWOTH) &&
    !isRepositoryContent(folder, locations);
  return folders.filter(isUsersOwn).flatMap((folder) => [join(folder, "node_modules"), join(folder, "package.json")]);
}

/** The folders that a hook is given in the user's own spelling, which may lead through links. */
export function spelledFolders({ environment, event }: SandboxRequest): string[] {
  return [environment.HOME, event.cwd].flatMap((path) =>
    typeof path === "string" && isAbsolute(path) ? resolve(path) : [],
  );
}
