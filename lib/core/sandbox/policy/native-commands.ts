import { join } from "node:path";
import { tryReadText } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import type { EventContext } from "../../config/context.ts";
import type { CommandHandler } from "../../config/handler.ts";
import { isRecord } from "../../event/event.ts";
import { PROFILES } from "../../hosts/profiles.ts";
import { isOurRegistration } from "../../hosts/protocol/registration.ts";

/** The commands that agents run by themselves: hooks, status lines and credential helpers. */
export function nativeCommands({ locations: { workspace, home }, environment }: EventContext): CommandHandler[] {
  const projectFiles = PROFILES.flatMap((profile) => profile.projectFiles).map((name) => join(workspace, name));
  return [...new Set([...projectFiles, ...PROFILES.map((profile) => profile.userFile(home, environment))])]
    .flatMap((path) => (path.endsWith("/") ? listEntries(path).map(({ name }) => path + name) : path))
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
  const isCommand = (key: string): boolean => key === "command" || PROFILES.some((it) => it.commandKeys?.includes(key));
  const args = Array.isArray(value.args) ? value.args.filter((word) => typeof word === "string") : undefined;
  return Object.entries(value).flatMap(([key, command]): CommandHandler[] =>
    typeof command === "string" && isCommand(key) ? [{ type: "command", command, args }] : commandsIn(command),
  );
}
