import { isRecord } from "../../base/json.ts";
import { readShell, type ShellOptions } from "../../base/shell/commands.ts";
import type { AnyEvent } from "./event-types.ts";
import type { ShellCommands } from "./helpers.ts";

export function shellCommands(source: string | AnyEvent, options: ShellOptions = {}): ShellCommands {
  const [line, cwd] = typeof source === "string" ? [source] : [lineOf(source), source.cwd];
  const { HOME } = process.env;
  const { commands, complete } = readShell(line, {
    ...options,
    cwd: options.cwd ?? cwd ?? process.cwd(),
    variables: { ...(HOME ? { HOME } : {}), ...options.variables },
  });
  return Object.assign([...commands], { complete });
}

function lineOf({ tool_name: name, tool_input: input }: AnyEvent): string {
  const runsShell = name === "Bash" || name === "Monitor";
  return runsShell && isRecord(input) && typeof input.command === "string" ? input.command : "";
}
