import { CARRIED_FIELDS } from "../event/carried-fields.ts";
import { fitToResult } from "../event/tool-output.ts";
import type { Verdict } from "../event/verdict.ts";
import type { HookOutput } from "./hook-output.ts";
import type { InterpretOptions } from "./interpret.ts";

export interface Carried extends Pick<Verdict, "updatedToolOutput" | "fields"> {
  readonly context: string;
  /** The names of the fields that the hook gave and this event cannot carry. */
  readonly dropped: readonly string[];
}

/** Splits a hook's output, apart from its decision, into what will reach the agent and what is dropped. */
export function carry(
  output: HookOutput | undefined,
  plainContext: string,
  { event, handler, abilities: { carries } }: InterpretOptions,
): Carried {
  const dropped: string[] = [];
  const kept = <Value>(name: string, value: Value, fits = true): Value | undefined => {
    if (value === undefined || (fits && carries.includes(name) && !handler.async)) return value;
    dropped.push(name);
    return undefined;
  };

  const given = output?.context ?? (plainContext || undefined);
  // An async hook's context waits for an event that can carry it.
  const context = (handler.async ? given : kept("additionalContext", given)) ?? "";
  const fields = Object.entries(output?.fields ?? {}).filter(
    ([name, value]) => kept(name, value, CARRIED_FIELDS[name]?.accepts(value)) !== undefined,
  );

  const isMcp = event.tool_name?.startsWith("mcp__") === true;
  const general = output?.updatedToolOutput !== undefined;
  const replacement = general ? output.updatedToolOutput : output?.updatedMCPToolOutput;
  const fitted = general || isMcp ? fitToResult(replacement, event) : undefined;
  const name = general && !isMcp ? "updatedToolOutput" : "updatedMCPToolOutput";
  // Some hosts show any replacement as an error, so a replacement that changes nothing is not passed on.
  const changes = replacement !== undefined && !Bun.deepEquals(replacement, event.tool_response);
  const updatedToolOutput = changes ? kept(name, fitted ?? replacement, fitted !== undefined) : undefined;
  return { context, updatedToolOutput, fields: fields.length > 0 ? Object.fromEntries(fields) : undefined, dropped };
}
