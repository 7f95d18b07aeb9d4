import { dirname, join } from "node:path";
import { tryReadText } from "../../base/system/files.ts";
import { ENOENT } from "../../base/system/kernel.ts";
import { listEntries } from "../../base/system/list-entries.ts";
import { sha256 } from "../../base/system/sha256.ts";
import { statusOfPath } from "../../base/system/status.ts";
import type { HookFileOrigin } from "../config/hook-file.ts";
import { parseObject } from "../event/exact-json.ts";
import { statePath } from "../state/layout.ts";
import { type Locations, repositoryFolders } from "../workspace/locations.ts";
import { repositoryOf } from "../workspace/workspace.ts";

/** The folder of a repository's approvals. It does not exist until something is stored in it. */
export function trustFolderOf({ stateFolder, repository }: Locations): string {
  return statePath(stateFolder, "approvals", sha256(repository).slice(0, 32));
}

export function tag(text: string | null): string {
  return sha256(text ?? "").slice(0, 12);
}

/** An approval's name says which file and which content it is for, so that few need to be read. */
export function approvalName(file: string, contentSha256: string | null, digest: string): string {
  return `${tag(file)}-${tag(contentSha256)}-${digest}.json`;
}

/** Whether the repository's trust folder is known to be absent. False if the folder cannot be examined. */
export function hasNoApprovals(locations: Locations): boolean {
  return statusOfPath(trustFolderOf(locations)) === -ENOENT;
}

/** Warns when a `.hookcage` or `.git` in a subfolder keeps the hooks approved for a parent folder from running. */
export function shadowedHooksNotice(locations: Locations): string[] {
  const { workspace, home } = locations;
  if (!hasNoApprovals(locations)) return [];
  const approved = repositoryFolders(workspace, home).find(
    (folder) => folder !== workspace && !hasNoApprovals({ ...locations, repository: repositoryOf(folder) }),
  );
  if (!approved) return [];
  return [`The hooks approved for ${approved} do not run here, because ${workspace} has its own .hookcage or .git.`];
}

/** The locations in which a source is approved. A pack outside the workspace is a repository of its own. */
export function approvalLocations({ root }: HookFileOrigin, locations: Locations): Locations {
  return root ? { ...locations, workspace: root.workspace, repository: root.repository } : locations;
}

/** Every repository that has an approval. */
export function approvedRepositories(locations: Locations): string[] {
  const store = dirname(trustFolderOf(locations));
  return listEntries(store).flatMap(({ name: folder }) => {
    const approval = listEntries(join(store, folder)).find(({ name }) => name.endsWith(".json"));
    const { repository } = (approval && parseObject(tryReadText(join(store, folder, approval.name)) ?? "")) || {};
    return typeof repository === "string" ? repository : [];
  });
}
