// The part of Claude Code's interface for mods that the bridge uses.

export type Fields = Readonly<Record<string, unknown>>;

export interface Engine {
  readonly plugin: { readonly name: string; readonly root: string };
  readonly clock: { sleep(milliseconds: number): Promise<void> };
  readonly env: { get(name: string): Promise<unknown> };
  readonly ui: { log(text: string): void };
  readonly settings: { read(): Promise<unknown> };
  readonly session: { id(): Promise<string>; cwd(): Promise<string> };
  readonly state: {
    get(name: Fields): Promise<{ readonly value?: unknown }>;
    set(name: Fields, value: unknown): Promise<unknown>;
  };
  readonly process: {
    hookEnv(): Promise<Record<string, string>>;
    run(argv: readonly string[], options: Fields): Promise<{ stdout: string; stderr: string }>;
  };
}

/** The rest of an event's chain: other mods, and then Claude Code itself, whose tier is `core`. */
export interface Next {
  (event: Fields): Promise<Fields>;
  to(event: Fields, tier: "core"): Promise<Fields>;
  readonly event: string;
  /** Aborted when the person interrupts the agent. */
  readonly signal: { readonly aborted: boolean };
  /** In a `catch`: why the hook failed. */
  readonly error?: { readonly message?: string };
  readonly origin: { readonly plugin: string; readonly tier: string };
  /** What each link below received and returned in the latest call. */
  readonly trace: readonly { readonly tier: string; readonly received: Fields; readonly returned?: Fields }[];
}

type Hook = ($: Engine, event: Fields, next: Next) => Fields | Promise<Fields>;

export interface On {
  (event: string, hook: Hook): { catch(instead: Hook): void };
  (event: string, matcher: Fields, hook: Hook): unknown;
}
