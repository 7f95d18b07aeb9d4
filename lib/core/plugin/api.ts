// What a plugin imports from "hookcage".

export type { ShellCommand, ShellOptions } from "../../base/shell/commands.ts";
export type { EventName } from "../event/events.ts";
export type { Hook, HookContext, HookHandler } from "./define-hook.ts";
export type { AnyEvent, HookEvent } from "./event-types.ts";
export * from "./light-api.ts";
export { type ShellCommands, shellCommands } from "./shell-commands.ts";
export type { ToolCall, ToolInputs } from "./tool-types.ts";
export type { FileAccess } from "./touched-files.ts";
export type { Allow, Ask, Block, Context, Notice, Rewrite, VerdictFor } from "./verdicts.ts";
