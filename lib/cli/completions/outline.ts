import { EVENTS } from "../../core/event/events.ts";
import { NAMEABLE_HOSTS } from "../../core/hosts/index.ts";
import type { Command } from "../common/command.ts";
import { listedOptions } from "../common/command.ts";

/** What can be typed at some place: one of these words, or a path. No words means free text. */
export type Values = readonly string[] | "file" | "folder";

export interface OutlinedOption {
  readonly name: string;
  readonly summary: string;
  /** Absent for a switch. */
  readonly values?: Values;
}

/** A command, reduced to what a shell needs to complete it. */
export interface CommandOutline {
  readonly name: string;
  readonly summary: string;
  readonly options: readonly OutlinedOption[];
  readonly operands: Values;
}

export function outlineCommands(commands: readonly [string, Command][]): CommandOutline[] {
  const outlines = commands.map(([name, command]) => outline(name, command));
  const operands = outlines.map(({ name }) => name);
  return [...outlines, { name: "help", summary: "Show help for a command", options: [], operands }];
}

function outline(name: string, { summary, options, operands = [], operandHints }: Command): CommandOutline {
  return {
    name,
    summary,
    options: listedOptions(options).map(([name, { summary, value, choices }]) => ({
      name,
      summary,
      values: value === undefined ? undefined : (choices ?? valuesFor(value)),
    })),
    operands: operandHints ?? valuesFor(operands.join()),
  };
}

function valuesFor(placeholder: string): Values {
  if (/FILE|PATH/.test(placeholder)) return "file";
  if (placeholder.includes("EVENT")) return Object.keys(EVENTS);
  if (placeholder.includes("HOST")) return Object.keys(NAMEABLE_HOSTS);
  return placeholder.includes("FOLDER") ? "folder" : [];
}
