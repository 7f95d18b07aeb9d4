import manifest from "../../package.json" with { type: "json" };
import { loadCommands } from "./commands.ts";
import type { Command } from "./common/command.ts";
import { listedOptions } from "./common/command.ts";
import { Page, STANDARD_WIDTH, terminalWidth } from "./output/page.ts";
import { bold, paint } from "./output/text.ts";

export const VERSION: string = manifest.version;

function helpPage(): Page {
  return new Page({ width: Math.min(terminalWidth(), STANDARD_WIDTH) });
}

function printOpening(summary: string, usage: readonly string[], page: Page): void {
  page.line(summary);
  page.line();
  page.line(["hookcage", ...usage].join(" "), [bold("Usage:"), " "]);
}

export async function printGeneralHelp(): Promise<void> {
  const page = helpPage();
  const rows = (await loadCommands()).map(([name, { summary }]) => [paint("code", name), summary]);
  printOpening(manifest.description, ["<command>", "[options]"], page);
  page.heading("Commands:");
  page.table(rows, "  ");
  page.paragraph("For more, run: hookcage <command> --help. For the version: hookcage --version");
}

export function printCommandHelp(
  name: string,
  { summary, description, examples, operands = [], options }: Command,
  host: string | undefined,
): void {
  const page = helpPage();
  const rows = listedOptions(options, host).map(([key, { value, summary, choices }]) => {
    const listed = choices && !choices.every((choice) => summary.includes(choice));
    return [
      paint("code", value ? `--${key} ${value}` : `--${key}`),
      listed ? `${summary}. One of: ${choices.join(", ")}` : summary,
    ];
  });
  printOpening(summary, [name, "[options]", ...operands], page);
  if (description) page.paragraph(description);
  page.heading("Options:");
  page.table(rows, "  ");
  if (examples) page.heading("Examples:");
  for (const example of examples ?? []) page.unwrapped(`  ${example}`);
}
