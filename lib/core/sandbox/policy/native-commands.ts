import { join } from "node:path";
import { tryReadText } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import type { CommandHandler } from "../../config/handler.ts";
import { isRecord } from "../../event/event.ts";
import { isOurRegistration } from "../../hosts/protocol/registration.ts";

const HOST_SETTINGS = [".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"];
const PROJECT_SETTINGS = [...HOST_SETTINGS, ".claude/settings.local.json", ".cursor/hooks.json", ".salaam/hooks.json"];

const COMMAND_KEYS = ["command", "bash", "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "otelHeadersHelper"];

/** The commands that hosts run by themselves: hooks, status lines and credential helpers. */
export function nativeCommands(workspace: string, home: string): CommandHandler[] {
  const copilot = join(workspace, ".github/hooks");
  return [
    ...PROJECT_SETTINGS.map((name) => join(workspace, name)),
    ...HOST_SETTINGS.map((name) => join(home, name)),
    ...listEntries(copilot).map(({ name }) => join(copilot, name)),
  ]
    .flatMap((path) => commandsInFile(tryReadText(path)))
    .filter(({ command }) => !isOurRegistration(command));
}

function commandsInFile(text: string | undefined): CommandHandler[] {
  try {
    return text ? commandsIn(Bun.JSONC.parse(text)) : [];
  } catch {
    // The host cannot read it either, so it names nothing that runs.
    return [];
  }
}

function commandsIn(value: unknown): CommandHandler[] {
  if (Array.isArray(value)) return value.flatMap(commandsIn);
  if (!isRecord(value)) return [];
  const args = Array.isArray(value.args) ? value.args.filter((word) => typeof word === "string") : undefined;
  return Object.entries(value).flatMap(([key, command]): CommandHandler[] =>
    typeof command === "string" && COMMAND_KEYS.includes(key)
      ? [{ type: "command", command, args }]
      : commandsIn(command),
  );
}
