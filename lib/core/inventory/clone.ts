import { join } from "node:path";
import { listFolder } from "../../base/system/files.ts";
import { PROFILES } from "../hosts/profiles.ts";
import { words } from "../hosts/protocol/profile.ts";
import { type InventoryItem, inventoryOfFolder } from "./inventory.ts";

const SKIPPED = ["node_modules", ".git"];
const MOST_FOLDERS = 200_000;

/** The inventory of every agent in every folder of a clone, whose path is real. The search follows no links. */
export function inventoryOfClone(clone: string, mostFolders = MOST_FOLDERS): InventoryItem[] {
  const patterns = PROFILES.flatMap(({ projectFiles, places }) => [
    ...projectFiles,
    ...(places?.().project ?? []).flatMap(({ files }) => words(files)),
  ]);
  const telltales = new Set(patterns.map((pattern) => pattern.split("/")[0]));
  const gap = (path: string, text: string): InventoryItem => {
    return { agent: "", kind: "unreadable", path, owner: "project", name: "", text, fate: "outside" };
  };
  const items: InventoryItem[][] = [];
  const folders = [clone];
  for (const [index, folder] of folders.entries()) {
    if (index === mostFolders) return [...items.flat(), gap(clone, `only ${mostFolders} of its folders were searched`)];
    const entries = tryListing(folder);
    if (!entries) items.push([gap(folder, "it is a folder that cannot be searched")]);
    else if (index === 0 || entries.some(({ name }) => telltales.has(name))) {
      items.push(PROFILES.flatMap((agent) => inventoryOfFolder(agent, folder, clone)));
    }
    const names = (entries ?? []).flatMap(({ name, isFolder }) => (isFolder && !SKIPPED.includes(name) ? name : []));
    for (const name of names.sort()) folders.push(join(folder, name));
  }
  return items.flat();
}

function tryListing(folder: string): ReturnType<typeof listFolder> | undefined {
  try {
    return listFolder(folder);
  } catch {
    return undefined;
  }
}
