import { guardsToolCall } from "../event/events.ts";
import type { Grants } from "./grants.ts";

/** The variables that tell a pack's hook where its files and data are. Claude Code plugins use the same names. */
export const PACK_ROOT = "CLAUDE_PLUGIN_ROOT";
export const PACK_DATA = "CLAUDE_PLUGIN_DATA";

/** The pack that a hook came from. `folder` and `data` are absolute. */
export interface PackOfHook {
  readonly name: string;
  readonly folder: string;
  readonly data?: string;
  /** A built-in's options with the pack's folder filled in. Approvals and grants use the options as written. */
  readonly options?: unknown;
  /** A plugin's path as the pack wrote it, which stays the same when a new version moves the pack's folder. */
  readonly path?: string;
}

interface CommonFields {
  /** Its name for `disable` and `enable`. */
  readonly id?: string;
  /** `false` switches the hook off, except for users who have run `hookcage enable`. */
  readonly enabled?: boolean;
  /** The agents whose settings `import` took the hook from. `export` and `uninstall` give it back to them. */
  readonly from?: readonly string[];
  /** Set by hookcage for a hook that a pack brought. */
  readonly pack?: PackOfHook;
  /** Seconds. */
  readonly timeout?: number;
  readonly if?: string;
  /** The agents under which the hook runs. If the names start with `!`, it runs under all other agents. */
  readonly hosts?: readonly string[];
  readonly async?: boolean;
  readonly onFailure?: "block" | "continue";
  readonly statusMessage?: string;
  readonly sandbox?: Grants | "off";
  readonly pin?: readonly string[];
  readonly canApprove?: boolean;
}

export interface CommandHandler extends CommonFields {
  readonly type: "command";
  readonly command: string;
  readonly args?: readonly string[];
}

/** Has exactly one of `path` (a TypeScript file) and `name` (a built-in). */
export interface PluginHandler extends CommonFields {
  readonly type: "plugin";
  readonly path?: string;
  readonly name?: string;
  readonly options?: unknown;
}

export type Handler = CommandHandler | PluginHandler;

/** A handler with its place in a hook file. */
export interface HookEntry {
  readonly event: string;
  readonly matcher: string;
  readonly handler: Handler;
  readonly line: number;
  readonly column: number;
}

/** A `prompt`, `agent`, `http` or `mcp_tool` handler, with its fields as written. */
export interface AgentHandler {
  readonly event: string;
  readonly matcher: string;
  readonly fields: Readonly<Record<string, unknown>>;
}

const DEFAULT_TIMEOUT_SECONDS = 60;
export const LONGEST_TIMEOUT_SECONDS = 600;

/** Claude Code's default timeout, if longer than ours. With ours, a slow guard could time out and let its call run. */
export function agentTimeoutAt(event: string): number | undefined {
  return /^(UserPromptSubmit|SessionEnd|Interrupt)$/.test(event) ? undefined : LONGEST_TIMEOUT_SECONDS;
}

export function timeoutOf(handler: Handler): number {
  return Math.min(handler.timeout ?? DEFAULT_TIMEOUT_SECONDS, LONGEST_TIMEOUT_SECONDS);
}

export function grantsOf(handler: Handler): Grants {
  return typeof handler.sandbox === "object" ? handler.sandbox : {};
}

export function optionsOf({ options, pack }: PluginHandler): unknown {
  return pack?.options ?? options;
}

/** How messages and the audit log name a handler. */
export function labelOf(handler: Handler): string {
  const { pack } = handler;
  if (handler.type === "plugin") return (pack ? `${pack.name}: ` : "") + (handler.path ?? `builtin:${handler.name}`);
  const line = [handler.command, ...(handler.args ?? [])].join(" ");
  const text = pack ? `${pack.name}: ${line.replace(/\$\{?CLAUDE_PLUGIN_ROOT\}?/g, ".")}` : line;
  return text.length > 200 ? `${text.slice(0, 199)}…` : text;
}

/** The name by which `disable` and `enable` know a handler. */
export function nameOf(handler: Handler): string {
  return handler.id ?? labelOf(handler);
}

/** A guard sees a tool call before it runs. An async hook cannot block, so it guards nothing. */
export function isGuard({ event, handler }: Pick<HookEntry, "event" | "handler">): boolean {
  return guardsToolCall(event) && !handler.async;
}

/** A key that is equal for identical hooks, wherever they are in a file. */
export function entryKey({ event, matcher, handler }: HookEntry): string {
  return JSON.stringify([event, matcher, handler]);
}

/** The fields that decide what a handler runs. */
export function programOf(handler: Handler): unknown[] {
  const pack = handler.pack ? [handler.pack.name] : [];
  return handler.type === "command"
    ? [handler.command, handler.args, ...pack]
    : [handler.path ?? [handler.name, handler.options], ...pack];
}

/** Whether a handler runs code besides hookcage's. Of the built-ins, only `run` does. */
export function namesCode(handler: Handler): boolean {
  return handler.type === "command" || handler.path !== undefined || handler.name === "run";
}

/** The hooks of an installed package, a folder or a Claude Code plugin, in the form that an approval stores. */
export interface Pack {
  /** As `extends` or the marketplace names it. */
  readonly name: string;
  /** Relative to the folder in which its approval pins files. */
  readonly folder: string;
  /** The pack's hook files, with paths relative to the pack. */
  readonly files: readonly { readonly path: string; readonly text: string }[];
  /** Whether the pack is a Claude Code plugin, whose relative paths start at the workspace. */
  readonly isPlugin: boolean;
  /** Set if the hooks stand at the top of a Markdown file. Only the scripts that they name are then pinned. */
  readonly isFrontmatter?: true;
  /** The words in the pack's hook file that name files inside the pack. */
  readonly scripts: readonly string[];
}
