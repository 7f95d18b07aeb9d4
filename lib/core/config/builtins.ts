import { entryOf } from "../../base/entry-of.ts";
import type { Scope } from "./scopes.ts";

export interface Builtin {
  readonly summary: string;
  /** The scopes for which the built-in runs inside hookcage. For other scopes it is confined like any plugin. */
  readonly inProcessFor: readonly Scope[];
  /** Its default access to the workspace, if more than a plugin's. */
  readonly workspace?: "write";
  /** Set when the built-in must see a tool's original result, and must also be the last hook to replace it. */
  readonly masksSecrets?: true;
}

/** The plugins that come with the executable. Their code is in plugins/. */
export const BUILTINS = {
  guard: {
    summary: "Blocks destructive shell commands",
    inProcessFor: ["org", "user", "repo", "pack"],
  },
  protect: { summary: "Blocks reading or editing secret files", inProcessFor: ["org", "user"] },
  redact: { summary: "Masks secrets in what tools tell the model", inProcessFor: ["org", "user"], masksSecrets: true },
  run: {
    summary: "Runs formatters, linters and checks, and tells the model what failed",
    inProcessFor: [],
    workspace: "write",
  },
  context: { summary: "Gives the model a git summary and named files", inProcessFor: [] },
  notify: { summary: "Sends a desktop or terminal notification", inProcessFor: ["org", "user"] },
  journal: { summary: "Appends events to a JSON Lines file", inProcessFor: [] },
} as const satisfies Record<string, Builtin>;

/** Imports a built-in. Entry points pass this in, because built-ins are in a layer that core may not import. */
export type BuiltinLoader = (name: string) => Promise<{ default?: unknown }>;

export function builtinNamed(name: string | undefined): Builtin | undefined {
  return entryOf<Builtin>(BUILTINS, name);
}

/** The program and arguments of one of the `commands` of the built-in `run`. */
export function wordsOfStep({ command }: Readonly<Record<string, unknown>>): string[] {
  return Array.isArray(command) ? command.map(String) : String(command).trim().split(/\s+/);
}
