// The parts of OpenCode's API for plugins that the connector uses.

import type { ContentPart } from "../connector/ask.ts";

/** A piece of a session. Each type has only some of the fields. */
export interface SessionPart extends ContentPart {
  readonly id: string;
  readonly sessionID: string;
  readonly messageID: string;
  /** Set for text that neither the person nor the model wrote. */
  readonly synthetic?: boolean;
  readonly metadata?: { readonly hookcage?: true };
  /** Of the texts, only the model's have a time. */
  readonly time?: object;
  readonly tool?: string;
  readonly state?: {
    readonly status: string;
    readonly input: unknown;
    readonly output?: string;
    readonly error?: string;
    readonly metadata?: { readonly exit?: number | null };
  };
  readonly tokens?: Record<"input" | "output" | "reasoning", number> & { cache: Record<"read" | "write", number> };
}

export interface BusEvent {
  readonly type: string;
  readonly properties: {
    readonly sessionID?: string;
    readonly part?: SessionPart;
    readonly info?: {
      readonly sessionID?: string;
      readonly role?: string;
      readonly finish?: string;
      /** True for the summary that a compaction writes. */
      readonly summary?: unknown;
      readonly error?: object;
    };
  };
}

export interface ToolUseOf {
  readonly tool: string;
  readonly sessionID: string;
  readonly callID: string;
  readonly args?: unknown;
}

type Request<Data> = (options: { path?: { id: string }; body?: object }) => Promise<{ data?: Data }>;

export interface OpenCode {
  readonly directory: string;
  readonly client: {
    readonly session: {
      get: Request<{ parentID?: string }>;
      messages: Request<{ parts: SessionPart[] }[]>;
      promptAsync: Request<unknown>;
    };
    readonly tui: { showToast: Request<unknown> };
  };
}

export interface OpenCodeHooks {
  event(input: { event: BusEvent }): Promise<void>;
  "chat.message"(
    input: { sessionID: string },
    output: { message: { id: string; agent: string; model: object }; parts: SessionPart[] },
  ): Promise<void>;
  "tool.execute.before"(use: ToolUseOf, output: { args: Record<string, unknown> }): Promise<void>;
  /** An MCP tool's result has `content`, and any other has `output`. */
  "tool.execute.after"(
    use: ToolUseOf,
    result?: { output?: string; content?: ContentPart[]; metadata?: { exit?: number | null } },
  ): Promise<void>;
  dispose(): Promise<void>;
}
