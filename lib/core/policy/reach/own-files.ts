import { isAbsolute, resolve } from "node:path";
import { tryReadText } from "../../../base/system/files.ts";
import { isWithin } from "../../../base/system/paths.ts";
import type { Tracer } from "../../../base/system/trace.ts";
import { isRepositoryContent } from "../../workspace/checkouts.ts";
import type { SandboxRequest } from "./request.ts";

/** The scripts that a command needs to read and that the workspace grant does not cover. */
export async function ownScripts(request: SandboxRequest, trace: Tracer): Promise<string[]> {
  const { locations } = request;
  const { handler, inRepository } = request.hook;
  // A pack outside the repository can read its own folder, but gains no file by naming it.
  if (handler.type !== "command" || (handler.pack && !inRepository)) return [];
  const { workspace, home } = locations;
  const workspaceIsClosed = request.hook.workspaceAccess === "none";
  const namesPath = [handler.command, ...(handler.args ?? [])].some((text) => text.includes("/"));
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
  return [...findScripts(handler, { workspace, home, wanted, read }).scripts];
}

/** The folders that a hook is given in the user's own spelling, which may lead through links. */
export function spelledFolders({ environment, event }: SandboxRequest): string[] {
  return [environment.HOME, event.cwd].flatMap((path) =>
    typeof path === "string" && isAbsolute(path) ? resolve(path) : [],
  );
}
