import manifest from "../../package.json" with { type: "json" };
import { loadCommands } from "./commands.ts";
import type { Command } from "./common/command.ts";
import { HELP_OPTION } from "./common/command.ts";
import { STANDARD_WIDTH, table, terminalWidth, wrap } from "./output/layout.ts";
import { style } from "./output/style.ts";

export const VERSION: string = manifest.version;
const width = Math.min(terminalWidth(), STANDARD_WIDTH);

function paragraph(text: string): string {
  return wrap(text, { width });
}

function usage(words: readonly string[]): string {
  return wrap(["hookcage", ...words].join(" "), { indent: `${style.bold("Usage:")} `, width });
}

function list(title: string, rows: readonly (readonly [string, string])[]): string {
  const styled = rows.map(([name, text]) => [style.code(name), text]);
  return `${style.bold(title)}\n${table(styled, { indent: "  ", width })}`;
}

export async function generalHelp(): Promise<string> {
  const rows = (await loadCommands()).map(([name, { summary }]) => [name, summary] as const);
  return [
    paragraph(manifest.description),
    usage(["<command>", "[options]"]),
    list("Commands:", rows),
    paragraph("For more, run: hookcage <command> --help. For the version: hookcage --version"),
  ].join("\n");
}

export function commandHelp(name: string, { summary, description, examples, operands = [], options }: Command): string {
  const rows = Object.entries({ ...options, help: HELP_OPTION }).map(([key, { value, summary, choices }]) => {
    const listed = choices && !choices.every((choice) => summary.includes(choice));
    return [
      value ? `--${key} ${value}` : `--${key}`,
      listed ? `${summary}. One of: ${choices.join(", ")}` : summary,
    ] as const;
  });
  return [
    paragraph(summary),
    usage([name, "[options]", ...operands]),
    description && paragraph(description),
    list("Options:", rows),
    examples && `${style.bold("Examples:")}\n${examples.map((example) => `  ${example}\n`).join("")}`,
  ]
    .filter(Boolean)
    .join("\n");
}
