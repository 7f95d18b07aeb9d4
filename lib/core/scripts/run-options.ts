import { isRecord } from "../event/event.ts";

/** The command lines in the options of the built-in `run`, so that approving it can pin the scripts they name. */
export function commandLinesIn(options: unknown): string[][] {
  const steps: unknown[] = isRecord(options) && Array.isArray(options.commands) ? options.commands : [];
  return steps
    .filter(isRecord)
    .map(({ command }) => (Array.isArray(command) ? command.map(String) : String(command).trim().split(/\s+/)));
}
