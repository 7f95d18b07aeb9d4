/** Forced empty, or a project's `env` could choose the user's hook file, wrap hookcage in a program, or skip it. */
const PINNED_VARIABLES = ["HOOKCAGE_HOOKS_FILE", "CLAUDE_CODE_SHELL_PREFIX", "CLAUDE_CODE_SIMPLE"];

export const MANAGED_EFFECTS = [
  "For every user of this machine, Claude Code now runs no hook itself. hookcage runs the command hooks in " +
    "~/.claude/settings.json confined, and those of enabled plugins and of a project's .claude folder confined and only after: hookcage trust",
  "These stop running: the mods of users and projects, which a session's start names; the hooks of Claude Code skills and agents; http, prompt, agent and mcp_tool " +
    "handlers; and hooks on WorktreeCreate, WorktreeRemove, FileChanged and MessageDisplay.",
  "LD_PRELOAD, LD_LIBRARY_PATH and BUN_OPTIONS are empty in everything that Claude Code starts.",
  "Run this again after upgrading hookcage. To undo it, run: sudo hookcage uninstall claude --managed",
];

/** The drop-in's content. It makes `handlers` the only hooks, and keeps projects from setting `cleared`. */
export function managedSettings(handlers: ReadonlyMap<string, object>, cleared: readonly string[]): object {
  return {
    allowManagedHooksOnly: true,
    env: Object.fromEntries([...cleared, ...PINNED_VARIABLES].map((name) => [name, ""])),
    hooks: Object.fromEntries([...handlers].map(([event, handler]) => [event, [{ hooks: [handler] }]])),
  };
}
