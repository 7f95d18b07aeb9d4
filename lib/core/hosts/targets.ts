import { dirname, join, resolve } from "node:path";
import type { Environment } from "../../base/system/environment.ts";
import { lstat } from "../../base/system/files.ts";
import { EVENTS } from "../event/events.ts";
import { claude } from "./claude/adapter.ts";
import { codex } from "./codex/adapter.ts";
import { copilot } from "./copilot/adapter.ts";
import { gemini } from "./gemini/adapter.ts";
import type { Host } from "./protocol/host.ts";
import { salaam } from "./salaam/adapter.ts";

/** How hookcage is registered with one host. */
export interface Target {
  /** What `--host` takes, and the host's own program. */
  readonly name: string;
  readonly title: string;
  readonly host: Host;
  /** The folder whose presence shows that the user has this host. */
  folder(home: string, environment: Environment): string;
  /** The user's settings file, which holds the registration. */
  userFile(home: string, environment: Environment): string;
  /** The project's files in which the host finds hooks, relative to the workspace. A folder ends in a slash. */
  readonly projectFiles: readonly string[];
  /** The events that are harmless to answer, in the host's spelling. */
  readonly events: readonly string[];
  /** In seconds, where the host allows less than a hook's longest timeout needs. */
  readonly timeouts?: Readonly<Record<string, number>>;
  /** The fields beside `type` and `command`. `guard` is whether a failure of hookcage must stop a tool call. */
  handlerFields(seconds: number, guard: boolean): object;
  /** What follows the call in the shell, for a host that makes the wrong thing of a failure. */
  onFailure?(guard: boolean): string | undefined;
  /** Set when the user file is hookcage's alone: the fields that it needs beside `hooks`. */
  readonly ownFile?: Readonly<Record<string, unknown>>;
  /** A handler of any other type can make the host drop every hook in the file. */
  readonly handlerTypes?: readonly string[];
  /** Set when the host ignores a file that is not plain JSON, with whether it can at least skip a byte order mark. */
  readonly plainJson?: { readonly byteOrderMark: boolean };
}

function failingClosed(timeout: number, guard: boolean): object {
  return guard ? { timeout, onFailure: "block" } : { timeout };
}

/** The two paths of a host that keeps `file` in a folder of home, unless `variable` names another. */
function keptIn(standard: string, variable: string, file: string): Pick<Target, "folder" | "userFile"> {
  const folder = (home: string, environment: Environment): string => resolve(home, environment[variable] || standard);
  return { folder, userFile: (home, environment) => join(folder(home, environment), file) };
}

function geminiFolder(home: string, environment: Environment): string {
  return resolve(environment.GEMINI_CLI_HOME || home, ".gemini");
}

function salaamFile(home: string, environment: Environment): string {
  return resolve(environment.SALAAM_HOOKS_FILE || join(home, ".config/salaam/hooks.json"));
}

const COMMON_EVENTS = ["PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop"];

export const TARGETS = {
  claude: {
    name: "claude",
    title: "Claude Code",
    host: claude,
    ...keptIn(".claude", "CLAUDE_CONFIG_DIR", "settings.json"),
    projectFiles: [".claude/settings.json", ".claude/settings.local.json"],
    events: Object.keys(EVENTS).filter((event) => !claude.unservedEvents?.includes(event)),
    timeouts: { SessionEnd: 60 },
    handlerFields: failingClosed,
    handlerTypes: ["command", "http", "prompt", "agent", "mcp_tool"],
    plainJson: { byteOrderMark: true },
  },
  codex: {
    name: "codex",
    title: "Codex",
    host: codex,
    ...keptIn(".codex", "CODEX_HOME", "hooks.json"),
    projectFiles: [".codex/hooks.json"],
    events: [
      ...COMMON_EVENTS,
      ...["PermissionRequest", "SessionStart", "SessionEnd", "SubagentStart", "SubagentStop"],
      ...["PreCompact", "PostCompact", "Interrupt"],
    ],
    timeouts: { SessionEnd: 3, Interrupt: 3 },
    handlerFields: failingClosed,
    handlerTypes: ["command", "prompt", "agent", "mcp_tool"],
    plainJson: { byteOrderMark: false },
  },
  gemini: {
    name: "gemini",
    title: "Gemini CLI",
    host: gemini,
    folder: geminiFolder,
    userFile: (home, environment) => join(geminiFolder(home, environment), "settings.json"),
    projectFiles: [".gemini/settings.json"],
    // Not PreCompress, which fires before every call to the model whether or not anything is compressed.
    events: ["BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent", "SessionStart", "SessionEnd", "Notification"],
    handlerFields: (seconds) => ({ name: "hookcage", timeout: seconds * 1000 }),
    // Gemini lets a tool run after exit 1 or a signal, yet takes the shell's 127 at AfterAgent as "keep going", for ever.
    onFailure: (guard) => (guard ? "{ echo 'hookcage failed. Run: hookcage doctor' >&2; exit 2; }" : "exit 1"),
  },
  copilot: {
    name: "copilot",
    title: "Copilot CLI",
    host: copilot,
    ...keptIn(".copilot", "COPILOT_HOME", "hooks/hookcage.json"),
    projectFiles: [".github/hooks/", ".claude/settings.json"],
    // Not PermissionRequest, which Copilot fires for calls that it asks nobody about.
    events: [...COMMON_EVENTS, "PostToolUseFailure", "SessionStart", "SessionEnd", "SubagentStop"],
    handlerFields: (timeout) => ({ timeout }),
    ownFile: { version: 1 },
  },
  salaam: {
    name: "salaam",
    title: "Salaam",
    host: salaam,
    folder: (home) => dirname(salaamFile(home, {})),
    userFile: salaamFile,
    projectFiles: [".salaam/hooks.json"],
    events: [...COMMON_EVENTS, "Notification"],
    timeouts: Object.fromEntries([...COMMON_EVENTS, "Notification"].map((event) => [event, 600])),
    handlerFields: (timeout) => ({ timeout }),
    onFailure: (guard) => (guard ? "exit 2" : undefined),
  },
} as const satisfies Record<string, Target>;

export const ALL_TARGETS: readonly Target[] = Object.values(TARGETS);

/** Whether the user seems to have this host. */
export function isFound(target: Target, home: string, environment: Environment): boolean {
  const paths = [target.folder(home, environment), target.userFile(home, environment)];
  return paths.some(lstat) || Bun.which(target.name, { PATH: environment.PATH ?? "" }) !== null;
}
