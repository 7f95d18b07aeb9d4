import { dirname } from "node:path";
import {
  ask,
  defineHook,
  fileLookup,
  type Hook,
  type HookContext,
  type HookEvent,
  type HookHandler,
  type ShellCommands,
  shellCommands,
} from "hookcage";
import type { GenericSchema, InferOutput } from "valibot";

const EVENTS = ["PreToolUse", "PermissionRequest", "PreSkillShellCommand"] as const;
export type ToolEvent = (typeof EVENTS)[number];

/** Makes a plugin that judges tool calls. An error becomes an `ask`, because a throw would let the call run. */
export function defineGuard<Schema extends GenericSchema>(
  name: string,
  schema: Schema,
  judge: HookHandler<ToolEvent, InferOutput<Schema>>,
): Hook {
  const hook = defineHook(EVENTS, schema, judge);
  const failClosed = (...[event, context]: Parameters<Hook>): Promise<unknown> =>
    hook(event, context).catch((error) => {
      if (!EVENTS.includes(event.hook_event_name as ToolEvent)) throw error;
      return ask(`The built-in "${name}" cannot check this call. ${error.message}`);
    });
  return Object.assign(failClosed, hook);
}

/** The commands of a tool call that runs a shell line. Other calls have none. */
export function commandsOf(
  event: HookEvent<ToolEvent>,
  { home, workspace }: HookContext,
  runners = false,
): ShellCommands {
  const { command }: Record<string, unknown> = { ...event.tool_input };
  const variables = { HOME: home, USER: process.env.USER ?? "$USER", CLAUDE_PROJECT_DIR: workspace };
  // Finding the checkout's top takes time, so do it only for a line that may use `--show-toplevel`.
  const root = String(command).includes("toplevel") ? checkoutTop(workspace) : workspace;
  return shellCommands(event, { cwd: event.cwd || workspace, root, variables, runners });
}

/** The top of the git checkout, of which the workspace may be a subfolder. */
function checkoutTop(workspace: string): string {
  const { find } = fileLookup();
  for (let folder = workspace; folder !== "/"; folder = dirname(folder)) {
    if (find(`${folder}/.git`).kind !== "absent") return folder;
  }
  return workspace;
}

/** Makes a path absolute but leaves `..` in it, since where that leads depends on the links before it. */
export function anchored(path: string, cwd: string): string {
  return path.startsWith("/") ? path : `${cwd}/${path}`;
}

/** @throws unless the whole line was read. The `command` of a tool that we do not know may be in another language. */
export function requireComplete({ complete }: ShellCommands, event: HookEvent<ToolEvent>): void {
  if (complete || !/^(Bash|Monitor)$/.test(event.original_tool_name ?? event.tool_name)) return;
  throw new Error("The command has a syntax error, or is too long or too deeply nested. Write it more simply.");
}
