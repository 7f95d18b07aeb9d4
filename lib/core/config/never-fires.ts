// Finds matchers and rules that can never fire. They are inspected as text and never run, because an unapproved pattern
// could be written to take minutes.

import leven from "leven";
import { closest } from "../../base/text/suggest.ts";
import { isKnownEvent, rulesFor } from "../event/events.ts";
import { AGENTS } from "../hosts/index.ts";
import { type Diagnostic, error, quoted, warning } from "./diagnostic.ts";
import { matcherFault, matcherNames, matchesEverything } from "./matcher.ts";
import { type Rule, rulesIn } from "./rule-list.ts";

const TOOLS = (
  "Agent AskUserQuestion Bash BashOutput Edit EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree Glob Grep KillShell " +
  "LS LSP Monitor MultiEdit NotebookEdit NotebookRead PowerShell Read Skill SlashCommand Task TaskCreate TaskGet TaskList " +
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

/** Caps the spelling checks, which are slow and also run on unapproved files. */
const MOST_NAMES = 40;

/** The names in a matcher that is just a list of names, even one spelt as a pattern such as `^(Edit|Write)$`. */
export function namesIn(matcher: string): string[] | undefined {
  return matcherNames(matcher) ?? /^\^?\(?(?:\?:)?([\w|-]+)\)?\$?$/.exec(matcher)?.[1]?.split("|");
}

/** Why a matcher cannot be used at all, if it cannot. */
export function invalidMatcher(event: string, matcher: string): Diagnostic | undefined {
  const fault = matcherFault(matcher);
  if (!fault) return undefined;
  const fix = 'Write names such as "Edit|Write", or a regular expression.';
  return aboutInput(event, matcher) ?? error("matcher-invalid", fault, fix);
}

/** Why a valid matcher, or a name in it, would never match. */
export function matcherDiagnostics(event: string, matcher: string): Diagnostic[] {
  const field = rulesFor(event).matcherField;
  if (field === undefined || matchesEverything(matcher)) return [];
  const misplaced = aboutInput(event, matcher);
  if (misplaced) return [misplaced];

  const exact = matcherNames(matcher) !== undefined;
  const known = field === "tool_name" ? TOOLS : (USUAL_VALUES[event] ?? []);
  const names = [...new Set(namesIn(matcher))].slice(0, MOST_NAMES);
  return names.flatMap((name) => {
    if (name === "" || known.includes(name)) return [];
    const wrongKind = field === "tool_name" ? toolNameDiagnostic(name, exact) : valueDiagnostic(name, event, field);
    if (wrongKind) return wrongKind;
    // Do not report "bash" in "Bash|bash": the correct name is there too.
    const meant = closest(name, known);
    return (meant && !names.includes(meant) && misspelling(name, meant, exact)) || [];
  });
}

function aboutInput(event: string, matcher: string): Diagnostic | undefined {
  const fix = rulesFor(event).matcherField === "tool_name" ? toolPatternFix(matcher) : undefined;
  return fix ? never(`matcher ${quoted(matcher)} is tested against the tool's name alone`, fix) : undefined;
}

function never(cause: string, fix: string): Diagnostic {
  return error("matcher-never-fires", `${cause}, so it never matches`, fix);
}

/** The fix for a matcher that wrongly describes a tool's input instead of its name. */
function toolPatternFix(matcher: string): string | undefined {
  if (matcherNames(matcher)) return undefined;
  for (const [, tool = "", inside = ""] of matcher.matchAll(/(?:^|[|,] ?)(\w+)\(([^()]*)\)(?![?*])/g)) {
    // "Task(Create|Update)" and "Bash(.*)" are real regular expressions, not misplaced rules.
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

function misspelling(name: string, meant: string, exact: boolean): Diagnostic | undefined {
  const soundUnder = agentsWithTool(name);
  if (meant.toLowerCase() === name.toLowerCase()) {
    const cause = `${quoted(name)} is in the wrong case`;
    const diagnostic = never(cause, `Write "${meant}".`);
    if (soundUnder.length === 0) return diagnostic;
    return {
      ...diagnostic,
      message: `${cause}, so it matches only under ${new Intl.ListFormat("en-GB").format(soundUnder)}`,
      soundUnder,
    };
  }
  // Agents gain tools all the time, so an unknown name is a mistake only when it is one slip from a known one.
  const isSwap = [...name].sort().join() === [...meant].sort().join();
  if (!exact || soundUnder.length > 0 || (!isSwap && leven(name, meant) > 1)) return undefined;
  return warning("matcher-misspelt", `${quoted(name)} is not a name that hookcage knows`, `Did you mean "${meant}"?`);
}

/** The agents that have a tool of this name, detected by their adapters translating the name. */
function agentsWithTool(name: string): string[] {
  const call = { hook_event_name: "PreToolUse", tool_name: name, tool_input: {} };
  const agents = AGENTS.filter(({ host }) => host.normalise(call, undefined).event.tool_name !== name);
  return agents.flatMap(({ host }) => host.name ?? []);
}

/** Why a handler's `if`, or a rule in it, would never fire. */
export function ruleDiagnostic(text: string, event: string, matcher: string): Diagnostic | undefined {
  const dead = (cause: string, fix: string): Diagnostic => error("rule-never-fires", cause, fix);
  if (isKnownEvent(event) && rulesFor(event).matcherField !== "tool_name") {
    return dead(`"if" tests a tool call and ${event} has none, so this hook never runs`, 'Remove "if".');
  }
  const rules = rulesIn(text).slice(0, MOST_NAMES);
  for (const { tool, specifier } of rules) {
    const meant = TOOLS.includes(tool) || tool.includes("*") ? undefined : closest(tool, TOOLS);
    const misspelt = meant && misspelling(tool, meant, true);
    if (misspelt) return misspelt;
    if (tool === "Bash" && specifier.startsWith("^")) {
      return dead(
        `${quoted(specifier)} is no regular expression here, so it never matches`,
        'Write one such as "Bash(npm *)".',
      );
    }
    if (/^(["'])[^"']*\1$/.test(specifier)) {
      const plain = `${tool}(${specifier.slice(1, -1)})`;
      return dead(`the quotes in ${tool}(${specifier}) count as text, so it never matches`, `Write ${quoted(plain)}.`);
    }
    if (/^(Edit|Write|Read|Bash)$/.test(tool) && (tool === "Bash" ? /\w\|\w/ : /\||, /).test(specifier)) {
      const list = specifier.split(/\||, /).map((glob) => `${tool}(${glob.trim()})`);
      return dead(
        `${quoted(specifier)} is read as one ${tool === "Bash" ? "command" : "path"}, so it never matches`,
        `Write ${quoted(list.join("|"))}.`,
      );
    }
  }

  const names = matchesEverything(matcher) ? undefined : matcherNames(matcher);
  if (!names?.every((name) => TOOLS.includes(name))) return undefined;
  // Edit, Read, Task and Agent also stand for other tools.
  const onlyBash = names.every((name) => name === "Bash");
  const isLeftOut = ({ tool }: Rule): boolean =>
    TOOLS.includes(tool) && !names.includes(tool) && (onlyBash || !/^(Edit|Read|Task|Agent)$/.test(tool));
  const tool = rules.every(isLeftOut) ? rules[0]?.tool : undefined;
  const cause = `"if" is about ${tool}, which the matcher ${quoted(matcher)} leaves out, so this hook never runs`;
  return tool ? dead(cause, `Add ${tool} to the matcher.`) : undefined;
}
