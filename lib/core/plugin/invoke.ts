import { isRecord } from "../../base/json.ts";
import type { AgentEvent } from "../event/event.ts";
import { type HookContext, RefusedEntry } from "./define-hook.ts";
import type { SourcePosition } from "./import-position.ts";

/** A shell's exit code for a command that it could not run. */
export const DID_NOT_START = 126;

/** How a plugin's function ended, in a command's terms. */
export interface Invocation {
  /** False if the handler never ran: the plugin did not load, exports no function, or refused its event or options. */
  readonly started: boolean;
  /** `undefined` when the plugin returned nothing, so that its own exit code counts. */
  readonly exitCode: number | undefined;
  /** The plugin's return value, as JSON. */
  readonly verdict: string;
  readonly error: string;
}

/** Loads and calls a plugin. The exit code is 0 by default, 2 for a block, 1 for a throw, and 126 if it never ran. */
export async function invoke(
  load: () => Promise<{ default?: unknown }>,
  event: AgentEvent,
  context: HookContext,
): Promise<Invocation> {
  let called = false;
  try {
    const hook = (await load()).default;
    if (typeof hook !== "function")
      throw "The plugin must export a function as its default: export default defineHook(...)";
    called = true;
    const value: unknown = await hook(event, context);
    if (value === undefined || value === null) return { started: true, exitCode: undefined, verdict: "", error: "" };
    if (!isRecord(value)) throw `The plugin returned a ${typeof value}. Return block(), ask(), context() or nothing.`;
    return { started: true, exitCode: value.decision === "block" ? 2 : 0, verdict: JSON.stringify(value), error: "" };
  } catch (error) {
    const started = called && !(error instanceof RefusedEntry);
    return { started, exitCode: started ? 1 : DID_NOT_START, verdict: "", error: describeError(error) };
  }
}

/** An error's message with the plugin's file and line, and without hookcage's stack frames. */
export function describeError(error: unknown): string {
  if (error instanceof AggregateError && error.errors.length > 0) return error.errors.map(describeError).join("\n");
  if (typeof error !== "object" || error === null || !("message" in error)) return String(error);
  const { message, name, stack, position } = error as Error & { position?: SourcePosition | null };
  if (position) return `${position.file}:${position.line}:${position.column}: ${message}`;
  const frames = (stack ?? "").split("\n").filter((line) => /^\s+at .*\/.*:\d+/.test(line) && !line.includes("$bunfs"));
  return [`${name}: ${message}`, ...frames.slice(0, 5)].join("\n");
}
