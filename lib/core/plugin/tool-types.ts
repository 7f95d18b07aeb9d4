type Fields = Readonly<Record<string, unknown>>;

interface Replacement {
  readonly old_string: string;
  readonly new_string: string;
  readonly replace_all?: boolean;
}

/** The input of each typed tool, by Claude Code's name for it. Other agents' tools are translated to these. */
export interface ToolInputs {
  Bash: {
    readonly command: string;
    readonly description?: string;
    /** Milliseconds. */
    readonly timeout?: number;
    readonly run_in_background?: boolean;
  };
  Read: { readonly file_path: string; readonly offset?: number; readonly limit?: number };
  Write: { readonly file_path: string; readonly content: string };
  Edit: { readonly file_path: string } & Replacement;
  MultiEdit: { readonly file_path: string; readonly edits: readonly Replacement[] };
  NotebookEdit: { readonly notebook_path: string; readonly new_source: string; readonly cell_id?: string };
  Glob: { readonly pattern: string; readonly path?: string };
  Grep: { readonly pattern: string; readonly path?: string; readonly glob?: string };
  WebFetch: { readonly url: string; readonly prompt: string };
  WebSearch: { readonly query: string };
  Agent: { readonly prompt: string; readonly description?: string; readonly subagent_type?: string };
}

type Letters<Text> = Text extends `${infer First}${infer Rest}` ? First | Letters<Rest> : never;
type Small = Letters<"abcdefghijklmnopqrstuvwxyz">;

/** The names that begin with `Start`, and then differ by a letter from every typed tool's name. */
type Diverging<Start extends string, Next extends string> = Next extends unknown
  ? [Extract<keyof ToolInputs, `${Start}${Next}${string}`>] extends [never]
    ? `${Start}${Next}${string}`
    : Diverging<`${Start}${Next}`, Small | Uppercase<Small>>
  : never;

/**
 * The name of any other tool, such as `mcp__github__create_issue`. A plain `string` would also cover "Bash", and
 * then testing `tool_name` would narrow nothing.
 */
export type OtherToolName = Diverging<"", Small | Uppercase<Small>>;

/** A tool and its input. Testing `tool_name` narrows `tool_input`. */
export type ToolCall =
  | {
      [Name in keyof ToolInputs]: { readonly tool_name: Name; readonly tool_input: ToolInputs[Name] };
    }[keyof ToolInputs]
  | { readonly tool_name: OtherToolName; readonly tool_input: Fields };
