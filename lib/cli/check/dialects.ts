import { type Node, nodeAt, propertiesOf } from "../../base/jsonc/parse.ts";
import { closest } from "../../base/text/suggest.ts";
import { eventsIn } from "../../core/config/hooks-block.ts";
import { SettingsSchema } from "../../core/config/schema.ts";
import { EVENTS } from "../../core/event/events.ts";
import { GEMINI_EVENTS } from "../../core/hosts/gemini/adapter.ts";

/** One program's way of writing hooks. */
export interface Dialect {
  readonly name: string;
  readonly title: string;
  /** Matches the paths of its files. The first group, if any, is the folder that such a file serves. */
  readonly paths: RegExp;
  readonly events: readonly string[];
  /** Keys of `hooks` that are settings and not events. */
  readonly settings?: readonly string[];
  /** Handler fields that it has and hookcage has not. */
  readonly fields?: readonly string[];
  /** Whether handlers stand directly in an event's list. */
  readonly flat?: true;
  readonly milliseconds?: true;
  /** Whether its matchers follow rules other than Claude Code's. */
  readonly ownMatchers?: true;
}

const words = (text: string): string[] => text.trim().split(/\s+/);

const CLAUDE_EVENTS = Object.keys(EVENTS);
const CLAUDE_FIELDS = words("shell once asyncRewake rewakeMessage rewakeSummary description");

export const DIALECTS = {
  hookcage: { name: "hookcage", title: "hookcage", paths: /^(.*)\/\.hookcage\/[^/]+$/, events: CLAUDE_EVENTS },
  claude: {
    name: "claude",
    title: "Claude Code",
    paths: /^(.*)\/\.claude\/[^/]+$/,
    events: CLAUDE_EVENTS,
    fields: CLAUDE_FIELDS,
  },
  claudePlugin: {
    name: "claude-plugin",
    title: "Claude Code",
    paths: /\/hooks\/hooks\.json$/,
    events: CLAUDE_EVENTS,
    fields: CLAUDE_FIELDS,
  },
  codex: {
    name: "codex",
    title: "Codex",
    paths: /^(.*)\/\.codex\/[^/]+$/,
    events: words(`PreToolUse PostToolUse PermissionRequest UserPromptSubmit Stop SubagentStart SubagentStop
      SessionStart SessionEnd PreCompact PostCompact Interrupt`),
    fields: words("commandWindows additionalContextLimit description"),
    ownMatchers: true,
  },
  gemini: {
    name: "gemini",
    title: "Gemini CLI",
    paths: /^(.*)\/\.gemini\/[^/]+$/,
    events: [...Object.keys(GEMINI_EVENTS), "BeforeModel", "AfterModel", "BeforeToolSelection"],
    settings: words("enabled disabled notifications"),
    fields: words("name description env"),
    milliseconds: true,
    ownMatchers: true,
  },
  salaam: {
    name: "salaam",
    title: "Salaam",
    paths: /^(.*)\/\.(?:config\/)?salaam\/[^/]+$/,
    events: words("PreToolUse PostToolUse UserPromptSubmit Stop Notification"),
    fields: CLAUDE_FIELDS,
  },
  copilot: {
    name: "copilot",
    title: "Copilot CLI",
    paths: /^(.*)\/\.(?:github|copilot)\/hooks\/[^/]+$/,
    events: [
      ...CLAUDE_EVENTS,
      ...words(`preToolUse postToolUse postToolUseFailure permissionRequest userPromptSubmitted agentStop sessionStart
        sessionEnd subagentStart subagentStop preCompact errorOccurred notification`),
    ],
    flat: true,
  },
  cursor: {
    name: "cursor",
    title: "Cursor",
    paths: /^(.*)\/\.cursor\/[^/]+$/,
    events: words(`preToolUse postToolUse postToolUseFailure beforeShellExecution afterShellExecution beforeMCPExecution
      afterMCPExecution beforeReadFile afterFileEdit beforeTabFileRead afterTabFileEdit beforeSubmitPrompt stop
      subagentStart subagentStop sessionStart sessionEnd afterAgentResponse afterAgentThought preCompact workspaceOpen`),
    flat: true,
  },
} as const satisfies Record<string, Dialect>;

const ALL: readonly Dialect[] = Object.values(DIALECTS);

export function dialectNamed(name: string): Dialect | undefined {
  return ALL.find((dialect) => dialect.name === name);
}

/** The dialect that a file's place implies, with the folder whose hooks it holds. */
export function dialectAt(path: string): { readonly dialect: Dialect; readonly folder?: string } | undefined {
  // The last match, since .github/hooks/hooks.json also looks like a plugin's file.
  const dialect = ALL.findLast(({ paths }) => paths.test(path));
  return dialect && { dialect, folder: dialect.paths.exec(path)?.[1] };
}

/** Guesses the dialect of a file that is in no telling place. */
export function dialectOf(text: string, root: Node | undefined): Dialect {
  const events = eventsIn(root).map(({ name }) => name);
  const score = (dialect: Dialect): number => events.filter((name) => dialect.events.includes(name)).length;
  const rivals: Dialect[] = nodeAt(root, ["version"]) ? [DIALECTS.cursor, DIALECTS.copilot] : [DIALECTS.gemini];
  const best = rivals.reduce<Dialect>((one, other) => (score(other) > score(one) ? other : one), DIALECTS.hookcage);
  if (best !== DIALECTS.hookcage) return best;
  if (text.includes("CLAUDE_PLUGIN_ROOT")) return DIALECTS.claudePlugin;
  const ours = ["hooks", "$schema", ...Object.keys(SettingsSchema.entries), ...CLAUDE_EVENTS];
  const hasOtherSettings = root && propertiesOf(root).some(({ name }) => !closest(name, ours));
  return hasOtherSettings && !/"type"\s*:\s*"plugin"/.test(text) ? DIALECTS.claude : best;
}
