import { isRecord } from "../../base/json.ts";
import type { AgentEvent } from "../event/event.ts";
import { type HookContext, RefusedEntry } from "./define-hook.ts";
import type { SourcePosition } from "./import-position.ts";

/** A shell's exit code for a command that it could not run. */
export const DID_NOT_START = 126;

/** How a plugin's function ended, in a command's terms. */
export interface Invocation {
  /** False when it never got its turn: it did not load, exports no function, or refused its event or its options. */
  readonly started: boolean;
  /** `undefined` when it returned nothing, so that its own exit code counts. */
  readonly exitCode: number | undefined;
  /** The JSON form of what it returned. */
  readonly verdict: string;
  readonly error: string;
}

/** Loads and calls a plugin. Returning nothing is exit 0, a block is exit 2, a throw is exit 1, and no turn is 126. */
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

/** The message with the plugin's own file and line, and none of ours. */
export function describeError(error: unknown): string {
  if (error instanceof AggregateError && error.errors.length > 0) return error.errors.map(describeError).join("\n");
  if (typeof error !== "object" || error === null || !("message" in error)) return String(error);
  const { message, name, stack, position } = error as Error & { position?: SourcePosition | null };
  if (position) return `${position.file}:${position.line}:${position.column}: ${message}`;
  const frames = (stack ?? "").split("\n").filter((line) => /^\s+at .*\/.*:\d+/.test(line) && !line.includes("$bunfs"));
  return [`${name}: ${message}`, ...frames.slice(0, 5)].join("\n");
}
