import { entryOf } from "../lib/base/entry-of.ts";
import type { Scope } from "../lib/core/config/handler.ts";

export interface Builtin {
  readonly summary: string;
  /** The hook files for which it runs in hookcage itself. For the others it gets a confined process, like any plugin. */
  readonly inProcessFor: readonly Scope[];
  /** Its default access to the workspace, if more than a plugin's. */
  readonly workspace?: "write";
  readonly load: () => Promise<{ default: unknown }>;
}

export const BUILTINS: Readonly<Record<string, Builtin>> = {
  guard: {
    summary: "Blocks destructive shell commands",
    inProcessFor: ["user", "repo"],
    load: () => import("./guard/index.ts"),
  },
  protect: {
    summary: "Blocks reading or editing secret files",
    inProcessFor: ["user"],
    load: () => import("./protect/index.ts"),
  },
  run: {
    summary: "Runs formatters, linters and checks, and tells the model what failed",
    inProcessFor: [],
    workspace: "write",
    load: () => import("./run/index.ts"),
  },
  context: {
    summary: "Gives the model a git summary and named files",
    inProcessFor: [],
    load: () => import("./context.ts"),
  },
  notify: {
    summary: "Sends a desktop or terminal notification",
    inProcessFor: ["user"],
    load: () => import("./notify/index.ts"),
  },
  journal: {
    summary: "Appends events to a JSON Lines file",
    inProcessFor: [],
    load: () => import("./journal.ts"),
  },
};

export function builtinNamed(name: string | undefined): Builtin | undefined {
  return entryOf(BUILTINS, name);
}
