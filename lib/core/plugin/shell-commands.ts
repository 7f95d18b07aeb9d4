import { readShell, type ShellOptions } from "../../base/shell/commands.ts";
import { shellLineOf } from "../event/shell-line.ts";
import type { AnyEvent } from "./event-types.ts";
import type { ShellCommands } from "./helpers.ts";

export function shellCommands(source: string | AnyEvent, options: ShellOptions = {}): ShellCommands {
  const [line, cwd] = typeof source === "string" ? [source] : [shellLineOf(source) ?? "", source.cwd];
  const { HOME } = process.env;
  const { commands, complete } = readShell(line, {
    ...options,
    cwd: options.cwd ?? cwd ?? process.cwd(),
    variables: { ...(HOME ? { HOME } : {}), ...options.variables },
  });
  return Object.assign([...commands], { complete });
}
