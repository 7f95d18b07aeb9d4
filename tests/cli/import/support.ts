import { expect } from "bun:test";

export const CLAUDE = "~/.claude/settings.json";
export const CODEX = "~/.codex/hooks.json";
export const GEMINI = "~/.gemini/settings.json";

/** Runs an import that must succeed, and gives its output. */
export async function importing(w, ...args) {
  const { stdout, stderr, exitCode } = await w.cli(["import", ...args]);
  expect({ stderr, exitCode }).toEqual({ stderr: "", exitCode: 0 });
  return stdout;
}

/** The handlers of every event in a file, which may be missing. */
export function handlersIn(w, path = w.userFile) {
  const events = w.exists(path) ? Object.values(Bun.JSONC.parse(w.read(path)).hooks) : [];
  return events.flat().flatMap(({ hooks }) => hooks);
}

/** Output without the line breaks that wrapping put in. */
export const unwrapped = (text) => text.replace(/\s+/g, " ");
