import type { Environment } from "../../base/system/environment.ts";
import { IMPORTABLE, INSTALLABLE } from "../../core/hosts/profiles.ts";
import { filesOfAgent, type InventoryItem, inventoryOf, isOutsideHook } from "../../core/inventory/inventory.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { isImportable } from "../install/status.ts";

/** A file whose hooks run outside hookcage, and which `import` cannot edit. */
export interface UnmovableFile {
  readonly path: string;
  readonly hooks: readonly InventoryItem[];
  readonly reason: string;
}

export function unmovableFiles(locations: Locations, environment: Environment): UnmovableFile[] {
  const start = { locations, environment };
  // Some agents also read another's settings, which can be imported.
  const movable = IMPORTABLE.flatMap((agent) => filesOfAgent(agent, start).filter((file) => isImportable(file, agent)));
  const items = INSTALLABLE.flatMap((agent) => inventoryOf(agent, start).filter(isOutsideHook));
  return [...Map.groupBy(items, ({ path }) => path)]
    .filter(([path]) => !movable.some((file) => file.path === path))
    .map(([path, hooks]) => ({ path, hooks, reason: reasonFor(hooks[0] as InventoryItem) }));
}

function reasonFor({ kind, text, owner, path, agent }: InventoryItem): string {
  if (kind === "unreadable") return text;
  if (kind === "mod") return "that is code which runs inside the agent, and not a command";
  if (owner === "system") return "only an administrator can change that file";
  if (owner !== "user" && owner !== "project")
    return `they belong to the ${owner}, and its next update would undo a move`;
  const title = INSTALLABLE.find(({ name }) => name === agent)?.title;
  if (path.endsWith(".toml")) return "import does not edit TOML. Move them to hooks.json beside it, then import again";
  return `the format of ${title} cannot be imported. Copy their commands into a hookcage file by hand`;
}
