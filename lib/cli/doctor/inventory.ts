import type { Fate } from "../../core/hosts/protocol/places.ts";
import type { Profile } from "../../core/hosts/protocol/profile.ts";
import { type InventoryItem, isOutsideHook } from "../../core/inventory/inventory.ts";
import { describeItems } from "../install/status.ts";
import { type HealthCheck, healthWarning, ok } from "./health-check.ts";

/** The rest of an agent's inventory. The registration's status has the switches, and the hooks that run outside. */
export function examineInventory({ title }: Profile, inventory: readonly InventoryItem[]): HealthCheck[] {
  const rest = inventory.filter((item) => !isOutsideHook(item) && item.kind !== "switch" && item.kind !== "plugin");
  const having = (wanted: Fate): string[] => describeItems(rest.filter(({ fate }) => fate === wanted));
  return [
    ...having("caged").map((what) => ok(`Under ${title}, caged after review: ${what}.`)),
    ...having("reviewed").map((what) => ok(`Under ${title}, unconfined but only after review: ${what}.`)),
    ...having("stopped").map((what) =>
      healthWarning(
        `Under ${title}, stopped: ${what}.`,
        "If you need that, move it to a hookcage file as a command hook.",
      ),
    ),
    ...having("outside").map((what) => ok(`Under ${title}, outside hookcage, which confines only hooks: ${what}.`)),
  ];
}
