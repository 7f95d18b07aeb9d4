import { guardsToolCall } from "../event/events.ts";
import { SCOPES, type Scope } from "./scopes.ts";

export type WorkspaceGrant = "read" | "write" | "full";

/** What a handler asks for beyond the default sandbox. */
export interface Grants {
  readonly workspace?: WorkspaceGrant;
  readonly read?: readonly string[];
  readonly write?: readonly string[];
  readonly network?: boolean;
  readonly env?: readonly string[];
  readonly envFile?: boolean;
}

interface CommonFields {
  /** Seconds. */
  readonly timeout?: number;
  readonly if?: string;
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
export interface Hook {
  readonly event: string;
  readonly matcher: string;
  readonly handler: Handler;
  readonly line: number;
  readonly column: number;
}

export const DEFAULT_TIMEOUT_SECONDS = 60;
export const LONGEST_TIMEOUT_SECONDS = 600;

export function timeoutOf(handler: Handler): number {
  return Math.min(handler.timeout ?? DEFAULT_TIMEOUT_SECONDS, LONGEST_TIMEOUT_SECONDS);
}

export function grantsOf(handler: Handler): Grants {
  return typeof handler.sandbox === "object" ? handler.sandbox : {};
}

/** How messages and the audit log name a handler. */
export function labelOf(handler: Handler): string {
  if (handler.type === "plugin") return handler.path ?? `builtin:${handler.name}`;
  const text = [handler.command, ...(handler.args ?? [])].join(" ");
  return text.length > 200 ? `${text.slice(0, 199)}…` : text;
}

/** Whether a hook's approval or rewrite of a tool call counts. */
export function approvesCalls({ canApprove, async }: Handler, scope: Scope): boolean {
  return SCOPES[scope].mayApproveCalls && canApprove === true && !async;
}

/** A guard sees a tool call before it runs. An async hook cannot block, so it guards nothing. */
export function isGuard({ event, handler }: Pick<Hook, "event" | "handler">): boolean {
  return guardsToolCall(event) && !handler.async;
}

/** What makes two hooks the same, wherever in a file they stand. */
export function identify({ event, matcher, handler }: Hook): string {
  return JSON.stringify([event, matcher, handler]);
}

/** The fields that decide what a handler runs. */
export function programOf(handler: Handler): unknown[] {
  return handler.type === "command"
    ? [handler.command, handler.args]
    : [handler.path ?? [handler.name, handler.options]];
}
