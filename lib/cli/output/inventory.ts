import { PROFILES } from "../../core/hosts/profiles.ts";
import type { Fate } from "../../core/hosts/protocol/places.ts";
import type { InventoryItem } from "../../core/inventory/inventory.ts";
import type { Page } from "./page.ts";
import { bold, dim, paint } from "./text.ts";

/** An item with every agent that treats it alike. */
export type ListedItem = Omit<InventoryItem, "agent"> & { readonly agents: readonly string[] };

const FATES: Readonly<Record<Fate, string>> = {
  outside: "runs outside hookcage",
  caged: "caged after review",
  reviewed: "runs outside hookcage after review",
  stopped: "stopped",
  fallback: "a fallback, which runs only where hookcage does not",
};

/** Merges what several agents find in one file, and keeps each file's items together. */
export function listedItems(items: readonly InventoryItem[]): ListedItem[] {
  const byFile = [...Map.groupBy(items, ({ path }) => path).values()].flat();
  return [...Map.groupBy(byFile, (item) => JSON.stringify({ ...item, agent: "" })).values()].map((alike) => {
    const { agent: _, ...item } = alike[0] as InventoryItem;
    return { ...item, agents: [...new Set(alike.flatMap(({ agent }) => agent || []))] };
  });
}

/** Prints the items by file. `show` gives the spelling of a path. */
export function printInventory(items: readonly ListedItem[], page: Page, show: (path: string) => string): void {
  for (const [path, inFile] of Map.groupBy(items, ({ path }) => path)) {
    const [{ owner, package: name }] = inFile as [ListedItem];
    page.paragraph([bold(show(path)), dim(`  (${[owner, name].filter(Boolean).join(": ")})`)]);
    for (const [title, group] of Map.groupBy(inFile, headingOf)) {
      page.line(paint(group[0]?.fate === "outside" ? "warning" : "dim", title), "  ");
      for (const item of group) printItem(item, page);
    }
  }
}

function headingOf({ agents, kind, fate }: ListedItem): string {
  const titles = PROFILES.flatMap(({ name, title }) => (agents.includes(name) ? title : [])).join(", ");
  const outcome = kind === "unreadable" ? "not checked" : kind === "switch" ? "switches hookcage off" : FATES[fate];
  return titles ? `${titles}: ${outcome}` : outcome;
}

function printItem({ kind, name, type, text, fate }: ListedItem, page: Page): void {
  const what = [name, type && type !== "command" ? `(${type})` : ""].filter(Boolean).join(" ");
  // A fallback's first line is hookcage's own gate.
  const shown = fate === "fallback" ? text.slice(text.indexOf("\n") + 1) : text;
  page.quoteLines(`    ${kind}`, what ? `${what}: ${shown}` : shown);
}
