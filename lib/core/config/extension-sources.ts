// Reads the hooks of Claude Code's plugins, skills and subagents. Each becomes a pack, with an approval of its own.

import { basename, dirname, join, relative } from "node:path";
import { decodeText } from "../../base/jsonc/parse.ts";
import { readRegularFile, realPath } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import { type Extension, folderOfExtension, titleOfExtension } from "../hosts/claude/extensions.ts";
import { frontmatterOf, withStopOfSubagent } from "../hosts/claude/frontmatter.ts";
import { dataFolderOf } from "../hosts/claude/plugins.ts";
import type { Locations } from "../workspace/locations.ts";
import type { Pack } from "./handler.ts";
import { HOOK_FILE_LIMIT, NO_HOOKS } from "./hook-file.ts";
import { readPack } from "./pack.ts";
import { outsidePack, withOnlyPack } from "./pack-sources.ts";
import { type Memo, type Source, unremembered } from "./source.ts";

/** An extension that came with the clone is approved for that repository, and any other for every workspace. */
export function sourceOfExtension(
  extension: Extension,
  userFolder: string,
  locations: Locations,
  memo: Memo = unremembered,
): Source {
  const { workspace, home } = locations;
  const { kind, path, plugin } = extension;
  const folder = folderOfExtension(extension);
  const isCloned = folder !== workspace && isWithin(folder, workspace) && !isWithin(home, workspace);
  const title = titleOfExtension(extension, isCloned ? workspace : userFolder);
  const read = (root: string, inner: string): Pack | undefined =>
    kind === "plugin" ? readPack(title, root, inner) : packInFrontmatter(extension, title, inner);
  if (isCloned) {
    const name = relative(workspace, kind === "plugin" ? path : join(folder, fileInFolder(extension)));
    const origin = { scope: "repo", path: join(workspace, name), workspace, takenOver: true } as const;
    const source = { ...origin, name, file: NO_HOOKS, text: null, sha256: null };
    return withOnlyPack(source, () => read(workspace, relative(workspace, folder)), memo);
  }
  const data = kind === "plugin" || plugin ? dataFolderOf((plugin ?? extension).name, userFolder) : undefined;
  const place = { name: title, folder, data, path, takenOver: true } as const;
  return outsidePack(place, locations, memo, () => read(folder, "."));
}

function fileInFolder(extension: Extension): string {
  const { path } = extension;
  return relative(folderOfExtension(extension), join(realPath(dirname(path)), basename(path)));
}

/** Only the hooks count as the pack's hook file, so that the prose below them can change without a review. */
function packInFrontmatter(extension: Extension, name: string, folder: string): Pack | undefined {
  const { kind, path } = extension;
  const bytes = readRegularFile(path, HOOK_FILE_LIMIT)?.bytes;
  const written =
    bytes?.includes("hooks") || bytes?.includes("\\") ? frontmatterOf(path, decodeText(path, bytes)).hooks : undefined;
  if (written === undefined) return undefined;
  const hooks = kind === "subagent" ? withStopOfSubagent(written) : written;
  const files = [{ path: fileInFolder(extension), text: `${JSON.stringify({ hooks }, null, 2)}\n` }];
  return { name, folder, files, isPlugin: true, isFrontmatter: true, scripts: [] };
}
