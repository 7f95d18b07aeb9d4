import { closest } from "../../base/text/suggest.ts";
import { type Diagnostic, error, quoted, warning } from "./diagnostic.ts";
import { matcherFault, matcherNames, matchesEverything } from "./matcher.ts";
import { isKnownEvent, rulesFor } from "../event/events.ts";

// A matcher is judged by its text and never evaluated: an unapproved pattern could be written to take minutes.

const TOOLS = (
  "Agent AskUserQuestion Bash BashOutput Edit EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree Glob Grep KillShell " +
  "LS LSP MultiEdit NotebookEdit NotebookRead PowerShell Read Skill SlashCommand Task TaskCreate TaskGet TaskList " +
  "TaskOutput TaskStop TaskUpdate TodoRead TodoWrite ToolSearch WebFetch WebSearch Write"
).split(" ");

/** The usual values of what a matcher tests, for events that are not about a tool. */
const USUAL_VALUES: Readonly<Record<string, readonly string[]>> = {
  SessionStart: ["startup", "resume", "clear", "compact", "fork"],
  SessionEnd: ["clear", "logout", "prompt_input_exit", "other"],
  PreCompact: ["manual", "auto"],
  PostCompact: ["manual", "auto"],
  Notification: ["permission_prompt", "idle_prompt", "auth_success", "elicitation_dialog"],
};

/** The names in a matcher that only lists some, even when it is spelt as a pattern such as `^(Edit|Write)$`. */
export function namesIn(matcher: string): string[] | undefined {
  return matcherNames(matcher) ?? /^\^?\(?(?:\?:)?([\w|-]+)\)?\$?$/.exec(matcher)?.[1]?.split("|");
}

/** Why a matcher on one of Claude Code's events would not do what its author meant. */
export function matcherDiagnostics(event: string, matcher: string): Diagnostic[] {
  if (!isKnownEvent(event) || matchesEverything(matcher) || matcher === ".*") return [];
  const field = rulesFor(event).matcherField;
  if (field === undefined) {
    const message = `${event} ignores matchers, so these hooks run every time`;
    return [warning("matcher-ignored", message, 'Remove "matcher", and filter in the hook itself.')];
  }
  const fix = field === "tool_name" ? toolPatternFix(matcher) : undefined;
  if (fix) return [never(`matcher ${quoted(matcher)} is tested against the tool's name alone`, fix)];
  const fault = matcherFault(matcher);
  if (fault) return [error("matcher-invalid", fault, 'Write names such as "Edit|Write", or a regular expression.')];

  const exact = matcherNames(matcher) !== undefined;
  const known = field === "tool_name" ? TOOLS : (USUAL_VALUES[event] ?? []);
  return [...new Set(namesIn(matcher))].flatMap((name) => {
    if (name === "" || known.includes(name)) return [];
    return (
      (field === "tool_name" ? toolNameDiagnostic(name, exact) : valueDiagnostic(name, event, field)) ??
      misspelling(name, known, exact) ??
      []
    );
  });
}

function never(cause: string, fix: string): Diagnostic {
  return error("matcher-never-fires", `${cause}, so it never matches`, fix);
}

/** The fix for a pattern that describes a tool's input. */
function toolPatternFix(matcher: string): string | undefined {
  if (matcherNames(matcher)) return undefined;
  for (const [, tool = "", inside = ""] of matcher.matchAll(/(?:^|[|,] ?)(\w+)\(([^()]*)\)(?![?*])/g)) {
    // "Task(Create|Update)" and "Bash(.*)" are honest regular expressions.
    if (!TOOLS.includes(tool) || /^(\?.*|\.\*|[A-Z][\w|]*)$/.test(inside)) continue;
    return `Write "matcher": "${tool}", and give each handler "if": ${quoted(`${tool}(${inside})`)}.`;
  }
  if (/==|&&|["']/.test(matcher))
    return 'Name the tool, as in "Bash", and give each handler a rule such as "if": "Bash(git *)".';
  if (!/^\*+[./]|\*\.\w|\\\.[\w(]|\/|^\.\w+\$?$/.test(matcher) || matcher.includes("mcp_")) return undefined;
  const glob =
    /^[\w*./{},-]+$/.test(matcher) && matcher.includes("*") ? matcher : `*.${/\.\(?(\w+)/.exec(matcher)?.[1] ?? "py"}`;
  return `Write "matcher": "Edit|Write", and give each handler "if": ${quoted(`Edit(${glob})`)}.`;
}

function toolNameDiagnostic(name: string, exact: boolean): Diagnostic | undefined {
  if (name.includes(" ")) {
    const words = name.split(/\s+/);
    const fix = words.every((word) => TOOLS.includes(word))
      ? `Write ${quoted(words.join("|"))}.`
      : 'Name the tool alone, and test its input with "if".';
    return never(`no tool is named ${quoted(name)}`, fix);
  }
  if (!exact || !/^mcp(_*$|__)/.test(name) || /^mcp__.+__./.test(name)) return undefined;
  return never(
    `${quoted(name)} is an exact name and not a prefix`,
    `Write ${quoted(`${name.replace(/_+$/, "")}__.*`)}.`,
  );
}

function valueDiagnostic(name: string, event: string, field: string): Diagnostic | undefined {
  const values = USUAL_VALUES[event];
  if (!values || !TOOLS.includes(name)) return undefined;
  return never(
    `on ${event} a matcher tests "${field}", and ${quoted(name)} is a tool`,
    `Remove "matcher", or use one of: ${values.join(", ")}.`,
  );
}

function misspelling(name: string, known: readonly string[], exact: boolean): Diagnostic | undefined {
  const meant = closest(name, known);
  if (meant?.toLowerCase() === name.toLowerCase())
    return never(`${quoted(name)} is in the wrong case`, `Write "${meant}".`);
  // Agents gain tools all the time, so an unknown name is a mistake only when it is nearly a known one.
  if (!meant || !exact) return undefined;
  return warning("matcher-misspelt", `${quoted(name)} is not a name that hookcage knows`, `Did you mean "${meant}"?`);
}

/** Why a handler's `if` rule would keep it from ever running. */
export function ruleDiagnostic(rule: string, event: string, matcher: string): Diagnostic | undefined {
  if (isKnownEvent(event) && rulesFor(event).matcherField !== "tool_name") {
    return error(
      "rule-never-fires",
      `"if" tests a tool call and ${event} has none, so this hook never runs`,
      'Remove "if".',
    );
  }
  const tool = /^[^(]*/.exec(rule.trim())?.[0] ?? "";
  if (!TOOLS.includes(tool)) return tool.includes("*") ? undefined : misspelling(tool, TOOLS, true);
  const names = matchesEverything(matcher) ? undefined : matcherNames(matcher);
  // These also stand for other tools.
  if (
    !names ||
    names.includes(tool) ||
    /^(Edit|Read|Task|Agent)$/.test(tool) ||
    !names.every((name) => TOOLS.includes(name))
  )
    return undefined;
  const message = `"if" is about ${tool}, which the matcher ${quoted(matcher)} leaves out, so this hook never runs`;
  return error("rule-never-fires", message, `Add ${tool} to the matcher.`);
}
