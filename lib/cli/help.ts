import manifest from "../../package.json" with { type: "json" };
import type { Command } from "./command.ts";
import { COMMANDS } from "./commands.ts";

export const VERSION: string = manifest.version;

function table(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([name]) => name.length));
  return rows.map(([name, text]) => `  ${name.padEnd(width)}  ${text}\n`).join("");
}

export async function generalHelp(): Promise<string> {
  const rows = await Promise.all(
    Object.entries(COMMANDS).map(async ([name, load]) => [name, (await load()).command.summary] as const),
  );
  return `${manifest.description}\n\nUsage: hookcage <command> [options]\n\nCommands:\n${table(rows)}\nRun hookcage <command> --help for more.\n`;
}

export function commandHelp(name: string, { summary, description, operands = [], options }: Command): string {
  const rows = Object.entries(options).map(
    ([key, option]) => [`--${key} ${option.value ?? ""}`, option.summary] as const,
  );
  const usage = ["hookcage", name, "[options]", ...operands].join(" ");
  return `${summary}\n\nUsage: ${usage}\n\n${description ? `${description}\n\n` : ""}Options:\n${table([...rows, ["--help", "Show this help"]])}`;
}
