import { isAbsolute, resolve } from "node:path";
import { tryReadText } from "../../../base/system/files.ts";
import { isWithin } from "../../../base/system/paths.ts";
import type { Tracer } from "../../../base/system/trace.ts";
import { SCOPES } from "../../config/scopes.ts";
import { isRepositoryContent, type SandboxRequest, workspaceAccessFor } from "./request.ts";

/** This session's transcripts. Only a `.jsonl` file counts, so an event cannot name a key as its transcript. */
export function transcripts({ event, rehearsal }: SandboxRequest, trace: Tracer): string[] {
  if (rehearsal) return [];
  return [event.transcript_path, event.agent_transcript_path]
    .flatMap((path) => (typeof path === "string" && isAbsolute(path) ? [resolve(path)] : []))
    .filter((path) => trace(path).kind === "file" && trace(path).path.endsWith(".jsonl"));
}

/** The scripts that a command needs to read and that the workspace grant does not cover. */
export async function ownScripts(request: SandboxRequest, trace: Tracer): Promise<string[]> {
  const { handler, scope, locations } = request;
  if (handler.type !== "command") return [];
  const { workspace, home } = locations;
  const workspaceIsClosed = workspaceAccessFor(request) === "none";
  const namesPath = [handler.command, ...(handler.args ?? [])].some((text) => text.includes("/"));
  if (!workspaceIsClosed && (SCOPES[scope].inRepository || !namesPath)) return [];

  const wanted = (path: string): boolean => {
    const { path: real, kind, links } = trace(path);
    if (kind !== "file") return false;
    if (SCOPES[scope].inRepository) return isWithin(path, workspace) && isWithin(real, workspace);
    // What a repository's script or link names must not open anything.
    return ![real, ...links.map((link) => link.path)].some((step) => isRepositoryContent(step, locations));
  };
  const { findScripts } = await import("../../scripts/named-scripts.ts");
  const read = (path: string): Buffer => Buffer.from(tryReadText(path) ?? "");
  return [...findScripts(handler, { workspace, home, wanted, read }).scripts];
}
