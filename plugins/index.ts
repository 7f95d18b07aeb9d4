const LOADERS: Readonly<Record<string, () => Promise<{ default: unknown }>>> = {
  guard: () => import("./guard/index.ts"),
  protect: () => import("./protect/index.ts"),
  redact: () => import("./redact/index.ts"),
  run: () => import("./run/index.ts"),
  context: () => import("./context.ts"),
  notify: () => import("./notify/index.ts"),
  journal: () => import("./journal.ts"),
};

/** Imports one of the built-ins that lib/core/config/builtins.ts lists. */
export async function loadBuiltin(name: string): Promise<{ default?: unknown }> {
  return (await LOADERS[name]?.()) ?? {};
}
