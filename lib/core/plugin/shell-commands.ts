import { readShell, type ShellCommand, type ShellOptions } from "../../base/shell/commands.ts";
import { isRecord } from "../event/event.ts";
import type { AnyEvent } from "./event-types.ts";

export interface ShellCommands extends ReadonlyArray<ShellCommand> {
  /** False when the line has a syntax error or nests too deeply, so that some commands may be missing. */
  readonly complete: boolean;
}

/**
 * The commands in a shell line, or in a Bash tool call; other events have none. It looks inside lists, pipelines,
 * substitutions and wrappers such as `sudo` and `bash -c`, and runs nothing. Text that only mentions a command is not one.
 *
 * @example
 * if (shellCommands(event).some(({ program }) => program === "npm")) return block("This project uses bun");
 */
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
  return name === "Bash" && isRecord(input) && typeof input.command === "string" ? input.command : "";
}
