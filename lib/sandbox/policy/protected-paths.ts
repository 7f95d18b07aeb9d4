import { join } from "node:path";
import type { CommandHandler } from "../../config/handler.ts";
import { isRecord } from "../../event/event.ts";
import { isOurRegistration } from "../../install/registration.ts";
import type { Locations } from "../../session/locations.ts";
import { inspect, listFolder, peekText } from "../../system/files.ts";
import { isWithin } from "../../system/paths.ts";

/** By folder, the names in a workspace that something unconfined runs or obeys later. */
const PROTECTED: Readonly<Record<string, readonly string[]>> = {
  ".": [".git", ".mcp.json", ".envrc"],
  ".agents": ["skills"],
  ".claude": ["settings.json", "settings.local.json", "hooks", "skills", "agents", "commands"],
  ".codex": ["config.toml", "hooks.json", "hooks", "skills", "agents", "prompts", "rules"],
  ".cursor": ["hooks.json", "mcp.json", "hooks", "skills", "agents", "commands"],
  ".gemini": ["settings.json", ".env", "hooks", "skills", "agents", "commands", "extensions", "policies"],
  ".github": ["hooks", "skills", "agents", "copilot"],
  ".salaam": ["hooks.json"],
};

const HOST_SETTINGS = [".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"];
const PROJECT_SETTINGS = [
  ...HOST_SETTINGS,
  ".claude/settings.local.json",
  ".cursor/hooks.json",
  ".salaam/hooks.json",
  ".mcp.json",
];

/** The paths that are protected whatever any settings say. */
export function alwaysProtected(workspace: string): string[] {
  return Object.entries(PROTECTED).flatMap(([folder, names]) => names.map((name) => join(workspace, folder, name)));
}

/** The paths that stay unchanged in a writable workspace, apart from those git's own settings name. */
export async function protectedPaths({ workspace, home }: Locations): Promise<string[]> {
  const fixed = alwaysProtected(workspace);
  const commands = nativeCommands(workspace, home);
  if (commands.length === 0) return fixed;

  const { findScripts } = await import("../../trust/named-scripts.ts");
  const search = {
    workspace,
    home,
    variables: ["GEMINI_PROJECT_DIR", "COPILOT_PROJECT_DIR", "CURSOR_PROJECT_DIR"],
    wanted: (path: string): boolean => path !== workspace && isWithin(path, workspace),
    read: (path: string): Buffer => Buffer.from(peekText(path) ?? ""),
  };
  return [...fixed, ...commands.flatMap((command) => [...findScripts(command, search).scripts])];
}

/** The commands that hosts run by themselves: hooks, status lines and MCP servers. */
function nativeCommands(workspace: string, home: string): CommandHandler[] {
  const copilot = join(workspace, ".github/hooks");
  return [
    ...PROJECT_SETTINGS.map((name) => join(workspace, name)),
    ...HOST_SETTINGS.map((name) => join(home, name)),
    ...(inspect(copilot) ? listFolder(copilot).map(({ name }) => join(copilot, name)) : []),
  ]
    .flatMap((path) => commandsIn(parseLeniently(peekText(path))))
    .filter(({ command }) => !isOurRegistration(command));
}

function parseLeniently(text: string | undefined): unknown {
  try {
    return text && Bun.JSONC.parse(text);
  } catch {
    // The host cannot read it either, so it names nothing that runs.
    return undefined;
  }
}

function commandsIn(value: unknown): CommandHandler[] {
  if (Array.isArray(value)) return value.flatMap(commandsIn);
  if (!isRecord(value)) return [];
  const command = value.command ?? value.bash;
  if (typeof command !== "string") return Object.values(value).flatMap(commandsIn);
  return [{ type: "command", command, args: Array.isArray(value.args) ? value.args.map(String) : undefined }];
}
