// Never run: types.test.ts has tsc check it against the declarations that `hookcage init` writes.
import {
  allow,
  ask,
  block,
  context,
  defineHook,
  notice,
  rewrite,
  sessionState,
  shellCommands,
  touchedFiles,
  workspaceState,
} from "hookcage";
import * as v from "valibot";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(proof: Same<Actual, Expected>): void };

// The tool's name narrows its input.
defineHook("PreToolUse", (event) => {
  typeOf(event.hook_event_name).is<"PreToolUse">(true);
  // @ts-expect-error: not every tool has a command
  event.tool_input.command;
  if (event.tool_name === "Bash") {
    typeOf(event.tool_input.command).is<string>(true);
    // @ts-expect-error: Bash has no file
    event.tool_input.file_path;
  }
  if (event.tool_name === "Edit" || event.tool_name === "Write") typeOf(event.tool_input.file_path).is<string>(true);
  switch (event.tool_name) {
    case "WebFetch":
      typeOf(event.tool_input.url).is<string>(true);
  }
});

// Other tools stay usable, even those whose names begin like a typed one's.
defineHook("PostToolUse", (event) => {
  if (event.tool_name === "mcp__github__create_issue") typeOf(event.tool_input.title).is<unknown>(true);
  if (event.tool_name === "TodoWrite") typeOf(event.tool_input.todos).is<unknown>(true);
  if (event.tool_name === "BashOutput") typeOf(event.tool_input.command).is<unknown>(true);
  if (event.tool_name.startsWith("mcp__")) return context(`${event.tool_name} ran`);
});

// The event's name narrows its fields.
defineHook(["UserPromptSubmit", "Stop"], (event) => {
  // @ts-expect-error: Stop has no prompt
  event.prompt;
  if (event.hook_event_name === "UserPromptSubmit") return context(event.prompt);
  typeOf(event.stop_hook_active).is<boolean>(true);
});
defineHook("*", (event) => {
  if (event.hook_event_name === "SessionEnd") typeOf(event.reason).is<string>(true);
  typeOf(touchedFiles(event, "write")).is<string[]>(true);
  typeOf(shellCommands(event).map(({ program }) => program)).is<string[]>(true);
});
// @ts-expect-error: no such event
defineHook("PreToolUsed", () => {});

// An event takes only the verdicts that mean something there.
defineHook("PreToolUse", () => [block("no"), ask("sure?"), allow(), rewrite({}), context("x"), notice("x")][0]);
defineHook("Stop", async () => block("Run the tests"));
defineHook("SessionStart", () => context("x"));
defineHook("SessionEnd", () => notice("x"));
// @ts-expect-error: a session's start cannot be blocked
defineHook("SessionStart", () => block("no"));
// @ts-expect-error: nor from an async handler
defineHook("SessionEnd", async () => block("no"));
// @ts-expect-error: too late to ask
defineHook("PostToolUse", () => ask("sure?"));
// @ts-expect-error: nothing to approve
defineHook("UserPromptSubmit", () => allow());
// @ts-expect-error: context would force another turn
defineHook("SessionEnd", () => context("x"));
// @ts-expect-error: neither event can ask
defineHook(["Stop", "PostToolUse"], () => ask("sure?"));
// @ts-expect-error: a boolean is no verdict
defineHook("PreToolUse", () => false);

// A schema types the options.
defineHook("Stop", v.strictObject({ limit: v.optional(v.number(), 3) }), (_event, { options }) => {
  typeOf(options.limit).is<number>(true);
  // @ts-expect-error: not in the schema
  options.other;
});
defineHook("Stop", (_event, { options }) => typeOf(options).is<unknown>(true));

// Every event says which agent sent it, and holds the original.
defineHook("Stop", (event) => {
  if (event.host_name === "gemini") typeOf(event.host?.prompt_response).is<unknown>(true);
});

// Each handler of an object has its own event and verdicts.
defineHook({
  UserPromptSubmit: (event) => typeOf(event.prompt).is<string>(true),
  Stop: (event) => typeOf(event.hook_event_name).is<"Stop">(true),
});
// @ts-expect-error: Stop takes no approval
defineHook({ PreToolUse: () => allow(), Stop: () => allow() });
// @ts-expect-error: there is no such event
defineHook({ Stopp: () => undefined });
defineHook(v.object({ most: v.number() }), { Stop: (_event, { options }) => typeOf(options.most).is<number>(true) });

// An initial value or a schema types the state.
typeOf(sessionState("calls", 0).update((count) => count + 1)).is<number>(true);
typeOf(sessionState("flags", { edited: false }).get().edited).is<boolean>(true);
typeOf(workspaceState("files", v.array(v.string()), []).get()).is<string[]>(true);
// @ts-expect-error: the initial value must fit the schema
workspaceState("files", v.array(v.string()), 0);
// @ts-expect-error: an update cannot be async
sessionState("calls", 0).update(async (count) => count + 1);
