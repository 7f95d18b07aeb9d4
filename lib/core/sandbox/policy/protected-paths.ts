import { basename, dirname, join } from "node:path";
import { tryReadText } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { isWithin } from "../../../base/system/paths.ts";
import type { Tracer } from "../../../base/system/trace.ts";
import type { EventContext } from "../../config/context.ts";
import { PROFILES } from "../../hosts/profiles.ts";
import { nativeCommands } from "./native-commands.ts";

/** The paths that are protected whatever any settings say. */
export function alwaysProtected(workspace: string): string[] {
  const names = [".git", ".envrc", ...PROFILES.flatMap((profile) => profile.protectedNames)];
  return names.map((name) => join(workspace, name));
}

/** The paths that stay unchanged in a writable workspace. `obeyed` are those that git's own settings name. */
export async function protectedPaths(
  request: EventContext,
  obeyed: readonly string[],
  trace: Tracer,
): Promise<string[]> {
  const { workspace, home } = request.locations;
  // The user's own settings can lead here too, as into a repository of dotfiles.
  const personal = PROFILES.flatMap((profile) => {
    const folder = profile.folder(home, request.environment);
    const names = [...profile.protectedNames, ...(profile.protectedInHome ?? [])];
    const standard = `${profile.folder(home, {})}/`;
    return names.map((name) => join(home, name).replace(standard, () => `${folder}/`));
  }).filter((path) => trace(dirname(path)).kind === "folder" && isWithin(trace(path).path, workspace));
  const named = [...alwaysProtected(workspace), ...personal, ...obeyed];
  const folders = named.map((path) => (basename(path) === ".git" ? join(path, "hooks") : path));
  const fixed = [
    ...named,
    ...[...new Set(folders)].flatMap((path) => (trace(path).kind === "folder" ? linksIn(path, 2) : [])),
  ];
  const commands = nativeCommands(request);
  if (commands.length === 0) return fixed;

  const { findScripts } = await import("../../scripts/named-scripts.ts");
  const search = {
    workspace,
    home,
    known: new Map(),
    variables: ["GEMINI_PROJECT_DIR", "COPILOT_PROJECT_DIR", "CURSOR_PROJECT_DIR"],
    wanted: (path: string): boolean => path !== workspace && isWithin(path, workspace),
    read: (path: string): Buffer => Buffer.from(tryReadText(path) ?? ""),
  };
  return [...fixed, ...commands.flatMap((command) => [...findScripts(command, search).scripts])];
}

/** A hook or a skill is often a link to a file elsewhere in the repository. */
function linksIn(folder: string, depth: number): string[] {
  return listEntries(folder).flatMap(({ name, isLink, isFolder }) => {
    if (isLink) return join(folder, name);
    return isFolder && depth > 1 ? linksIn(join(folder, name), depth - 1) : [];
  });
}
