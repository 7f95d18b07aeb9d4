// What a plugin imports from "hookcage". The built-ins get nothing more.

export type { FileUse, ShellCommand, ShellOptions } from "../../base/shell/commands.ts";
export {
  type GitArguments,
  type ParsedArguments,
  parseArguments,
  splitGitArguments,
} from "../../base/shell/options.ts";
export { expandPath } from "../../base/system/paths.ts";
export { visible } from "../../base/text/visible.ts";
export { wildcardAccepts } from "../../base/text/wildcard.ts";
export type { EventName } from "../event/events.ts";
export { mayBeCredential } from "../policy/reach/credentials.ts";
export { defineHook, type Hook, type HookContext, type HookHandler, type HookHandlers } from "./define-hook.ts";
export type { AnyEvent, HookEvent } from "./event-types.ts";
export * from "./helpers.ts";
export { type Replacement, replaceOutput } from "./replace-output.ts";
export { type State, type StateMaker, sessionState, workspaceState } from "./state.ts";
export type { ToolCall, ToolInputs } from "./tool-types.ts";
export { type FileAccess, touchedFiles } from "./touched-files.ts";
export { type TranscriptEntry, transcript } from "./transcript.ts";
export * from "./verdicts.ts";
