import type { GenericSchema, InferOutput } from "valibot";

/** The cast keeps `deno check` from following a load into code that needs Bun's types. */
type Load = typeof require;

/** A value that a plugin keeps from one event to the next. It is JSON of up to 1 MiB. */
export interface State<Value> {
  /** A copy of the stored value, or of the initial value if none is stored or it no longer fits the type. */
  get(): Value;
  /**
   * Stores what `change` returns, and returns it. Updates from parallel events take turns, so none is lost.
   * @throws with nothing stored, if `change` throws or is async, or its result is too large or does not fit the type.
   */
  update(change: (value: Value) => Value): Value;
}

export interface StateMaker {
  /** The initial value gives the type. */
  <Value>(name: string, initial: Value): State<Value>;
  /** The valibot schema gives the type, and checks every value that is read or stored. */
  <Schema extends GenericSchema>(
    name: string,
    schema: Schema,
    initial: NoInfer<InferOutput<Schema>>,
  ): State<InferOutput<Schema>>;
}

/**
 * A value that this plugin alone keeps for the agent's session.
 *
 * @example
 * const calls = sessionState("calls", 0);
 * export default defineHook("PreToolUse", () => {
 *   if (calls.update((count) => count + 1) > 500) return block("This session has used up its tool calls.");
 * });
 */
export const sessionState: StateMaker = (...given: unknown[]) =>
  (require as Load)("./stored-value.ts").storedValue("session", ...given);

/** A value that this plugin alone keeps for the workspace, across sessions. */
export const workspaceState: StateMaker = (...given: unknown[]) =>
  (require as Load)("./stored-value.ts").storedValue("workspace", ...given);
