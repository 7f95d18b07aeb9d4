import { relative, resolve } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import { printJson } from "../../base/system/streams.ts";
import { count } from "../../base/text/count.ts";
import { inventoryOfClone } from "../../core/inventory/clone.ts";
import { type Command, EXIT } from "../common/command.ts";
import { type ListedItem, listedItems, printInventory } from "../output/inventory.ts";
import { Page } from "../output/page.ts";

const NOUNS: Readonly<Record<string, string>> = { unreadable: "unchecked file", switch: "off setting" };

export const command: Command = {
  summary: "Show what agents and editors would start by themselves in a folder",
  description:
    "Searches FOLDER, or the current folder, and its subfolders for hooks, mods, MCP servers, commands in settings, " +
    "editor tasks and settings that switch hookcage off. Nothing is run or written. Exits with 1 if it finds any, " +
    "or cannot check a file.",
  operands: ["[FOLDER]"],
  options: {
    json: { summary: "Print JSON" },
    "ignore-fallbacks": { summary: "Exit with 0 if there are only fallbacks, such as those that export writes" },
  },
  examples: ["hookcage scan ~/src/fresh-clone", "hookcage scan --json"],

  run({ operands: [given = "."], options }) {
    const folder = realPath(resolve(given));
    if (!lstat(folder)?.isDirectory()) throw new HookcageError(`Cannot scan ${given}: there is no such folder`);
    const found = listedItems(inventoryOfClone(folder));
    const items = found.map((item) => ({ ...item, path: relative(folder, item.path) || "." }));
    const ok = items.every(({ fate }) => fate === "fallback" && options["ignore-fallbacks"]);
    if (options.json) printJson({ ok, folder, items });
    else printScan(items, folder, new Page());
    return ok ? EXIT.ok : EXIT.failed;
  },
};

function printScan(items: readonly ListedItem[], folder: string, page: Page): void {
  const totals = [...Map.groupBy(items, ({ kind }) => NOUNS[kind] ?? kind)].map(([noun, { length }]) =>
    count(length, noun),
  );
  page.line(`Found ${totals.join(", ") || "nothing that starts by itself"} in ${folder}. Nothing was run.`);
  printInventory(items, page, String);
  if (items.some(({ kind }) => kind === "server" || kind === "command" || kind === "task")) {
    page.paragraph("Servers, commands and tasks are not hooks, so hookcage never confines them.");
  }
  if (items.some(({ kind, fate }) => kind === "hook" && fate === "outside")) {
    page.paragraph("To see which of these hooks hookcage would confine on this machine, run there: hookcage list");
  }
}
