import { resolve } from "node:path";
import { readShell, type ShellLine } from "../../base/shell/commands.ts";
import { realPath } from "../../base/system/files.ts";
import { globMatcher } from "../../base/system/glob.ts";
import { wildcardAccepts } from "../../base/text/wildcard.ts";
import { type EventView, isRecord } from "../event/event.ts";
import type { MatchPlaces } from "./hook-match.ts";

/** As in Claude Code's permission rules, `Edit` and `Read` each stand for a family of tools. */
const FAMILIES = new Map([
  ["Edit", ["Write", "MultiEdit", "NotebookEdit"]],
  ["Read", ["Grep", "Glob"]],
]);

/** A file may thin out dozens of hooks with `if`, and they all ask about the same command. */
const shellLines = new WeakMap<EventView, ShellLine>();

/** Whether a permission rule such as `Bash(git *)` or `Edit(*.ts)` covers a tool call. When unsure, it does. */
export function ruleAccepts(rule: string, view: EventView, places: MatchPlaces): boolean {
  const [, tool = "", specifier = ""] = /^([^(]*)(?:\(([\s\S]*)\))?$/.exec(rule.trim()) ?? [];
  if (!view.toolNames.some((name) => namesTool(tool, name))) return false;
  if (specifier === "" || specifier === "*") return true;

  const input = isRecord(view.event.tool_input) ? view.event.tool_input : {};
  const path = input.file_path ?? input.notebook_path ?? input.path;
  if (typeof path === "string")
    return pathAccepted(specifier, resolve(view.event.cwd ?? places.workspace, path), places);
  if (typeof input.command === "string") return commandAccepted(specifier, input.command, view);
  if (typeof input.url === "string" && specifier.startsWith("domain:")) {
    const host = URL.parse(input.url)?.hostname.replace(/\.$/, "");
    return host === undefined || wildcardAccepts(specifier.slice("domain:".length).toLowerCase(), host);
  }
  const subject = input.subagent_type ?? input.skill;
  return typeof subject !== "string" || wildcardAccepts(specifier, subject);
}

function namesTool(tool: string, name: string): boolean {
  if (wildcardAccepts(tool, name) || FAMILIES.get(tool)?.includes(name)) return true;
  return tool.startsWith("mcp__") && name.startsWith(`${tool}__`);
}

function commandAccepted(specifier: string, command: string, view: EventView): boolean {
  // "git *" and the older "git:*" both cover a bare "git".
  const pattern = specifier.replace(/:\*$/, " *");
  const accepts = (text: string): boolean => wildcardAccepts(pattern, text) || `${text} *` === pattern;
  if (accepts(command.trim())) return true;

  const line = shellLines.get(view) ?? readShell(command);
  shellLines.set(view, line);
  return (
    !line.complete ||
    line.commands.some(({ program, argv }) => {
      const computed = /[$`]/.test(program);
      return computed || accepts(argv.join(" ")) || accepts([program, ...argv.slice(1)].join(" "));
    })
  );
}

function pathAccepted(specifier: string, path: string, places: MatchPlaces): boolean {
  // In a rule, as in Claude Code, `//` starts at the root and a single `/` at the workspace.
  const glob = specifier.startsWith("//") ? specifier.slice(1) : specifier.replace(/^\//, "./");
  return [path, realPath(path)].some(globMatcher([glob], places));
}
