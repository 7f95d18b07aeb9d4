import type { BaseIssue, GenericSchema, InferOutput } from "valibot";
import { messageOf } from "../../base/errors.ts";
import { isRecord } from "../../base/json.ts";
import type { EventName } from "../event/events.ts";
import type { AnyEvent, HookEvent } from "./event-types.ts";
import type { VerdictFor } from "./verdicts.ts";

/** What a plugin is given besides the event. */
export interface HookContext<Options = unknown> {
  /** The handler's `options`, or `{}`. With a schema, the schema's output. */
  readonly options: Options;
  /** The absolute path of the workspace, or of its worktree if this event is about one. */
  readonly workspace: string;
  /** The session's workspace, then the same folder in each other checkout of the repository, if there are any. */
  readonly checkouts?: readonly string[];
  /** The `checkouts` that this event is not about. A sandbox gives no access to them. */
  readonly closedCheckouts?: readonly string[];
  readonly home: string;
  /** Which hook file named the plugin. */
  readonly scope: "org" | "user" | "repo" | "pack";
}

// biome-ignore lint/suspicious/noConfusingVoidType: a function with no return statement gives void, not undefined
type Answer<Name extends EventName> = VerdictFor<Name> | undefined | void;

/** Returns a verdict, or nothing to let the agent carry on. */
export type HookHandler<Name extends EventName = EventName, Options = unknown> = (
  event: HookEvent<Name>,
  context: HookContext<Options>,
) => Answer<Name> | Promise<Answer<Name>>;

/** A handler for each event that a plugin handles. */
export type HookHandlers<Options = unknown> = { readonly [Name in EventName]?: HookHandler<Name, Options> };

/** A plugin's default export. */
export interface Hook {
  (event: AnyEvent, context: HookContext): Promise<unknown>;
  readonly events: readonly EventName[] | "*";
  /** The schema of the plugin's options, if it has one. */
  readonly schema: GenericSchema | undefined;
}

/** The hook file gives a plugin an event or options that the plugin rejects, so its handler was never called. */
export class RefusedEntry extends Error {}

/** One event, several, or `"*"` for all. */
type Events<Name extends EventName> = Name | readonly Name[] | "*";

/**
 * Makes a plugin. The event's name types the handler's argument and the verdicts it may return.
 *
 * @example
 * export default defineHook("PreToolUse", (event) => {
 *   if (event.tool_name === "Bash" && event.tool_input.command.includes("db:reset")) return block("Ask first");
 * });
 */
export function defineHook<Name extends EventName>(events: Events<Name>, handler: HookHandler<NoInfer<Name>>): Hook;
/**
 * Makes a plugin whose `options` are checked and typed by a valibot schema.
 *
 * @example
 * const Options = v.strictObject({ text: v.optional(v.string(), "Be brief.") });
 * export default defineHook("SessionStart", Options, (_event, { options }) => context(options.text));
 */
export function defineHook<Name extends EventName, Schema extends GenericSchema>(
  events: Events<Name>,
  schema: Schema,
  handler: HookHandler<NoInfer<Name>, InferOutput<Schema>>,
): Hook;
/**
 * Makes a plugin with a handler for each of several events. The hook file must list it under each of them.
 *
 * @example
 * export default defineHook({
 *   SessionStart: () => context("Be brief."),
 *   UserPromptSubmit: (event) => (event.prompt.includes("PRIVATE KEY") ? block("That is a key.") : undefined),
 * });
 */
export function defineHook(handlers: HookHandlers): Hook;
/** Makes a plugin with a handler for each of several events, whose `options` are checked and typed by a schema. */
export function defineHook<Schema extends GenericSchema>(
  schema: Schema,
  handlers: HookHandlers<InferOutput<Schema>>,
): Hook;
export function defineHook(...given: unknown[]): Hook {
  const last = given.pop();
  const byEvent = isRecord(last) ? last : undefined;
  const events = (byEvent ? Object.keys(byEvent) : given.shift()) as Events<EventName> | undefined;
  const schema = given[0] as GenericSchema | undefined;
  const handlers = byEvent ? Object.values(byEvent) : [last];
  if (!events || handlers.some((it) => typeof it !== "function") || (schema && !schema["~standard"]))
    throw new TypeError(
      "defineHook takes an event's name, then a function; or an object with a function for each event",
    );
  const names = events === "*" ? events : [events].flat();
  // Create the error now, so that its stack has the plugin's line. During an event, the stack has only our frames.
  const refusal = new RefusedEntry();

  const hook = async (event: AnyEvent, context: HookContext): Promise<unknown> => {
    if (names !== "*" && !names.includes(event.hook_event_name as EventName)) {
      refusal.message = `This plugin handles ${names.join(", ")}, but its hook file lists it under ${event.hook_event_name}`;
      throw refusal;
    }
    const options = await parseOptions(schema, context.options).catch((error) => {
      refusal.message = `In the hook file, ${messageOf(error)}`;
      throw refusal;
    });
    const handler = (byEvent?.[event.hook_event_name] ?? last) as HookHandler;
    return handler(event as HookEvent, { ...context, options });
  };
  return Object.assign(hook, { events: names, schema });
}

/** @throws when the schema rejects the options, or a function in the schema throws. */
async function parseOptions(schema: GenericSchema | undefined, options: unknown): Promise<unknown> {
  const parsed = (await schema?.["~standard"].validate(options)) ?? { value: options };
  if (parsed.issues) throw new Error(await describeIssues(parsed.issues as readonly BaseIssue<unknown>[]));
  return parsed.value;
}

async function describeIssues(issues: readonly BaseIssue<unknown>[]): Promise<string> {
  const { describeIssue } = await import("../../base/text/describe-issue.ts");
  const describe = (issue: BaseIssue<unknown>): string => {
    if (issue.kind === "schema" || issue.message.startsWith("must")) return describeIssue(issue, ["options"]);
    // A check's message may be the author's own, and says more than its expected and received values.
    return `"${["options", ...(issue.path ?? []).map(({ key }) => key)].join(".")}": ${issue.message}`;
  };
  return issues.map(describe).join("; ");
}
