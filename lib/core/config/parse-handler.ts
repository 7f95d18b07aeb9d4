import * as v from "valibot";
import { isRecord } from "../../base/json.ts";
import { firstRepeatedProperty, type Node, valueAt } from "../../base/jsonc/parse.ts";
import { describeIssue } from "../../base/text/describe-issue.ts";
import { asMeant } from "./as-meant.ts";
import { BUILTINS, builtinNamed } from "./builtins.ts";
import { choose, type Diagnostic, error, warning } from "./diagnostic.ts";
import { type Handler, LONGEST_TIMEOUT_SECONDS } from "./handler.ts";
import type { HookFileOrigin } from "./hook-file.ts";
import { GrantsSchema, HandlerSchema } from "./schema.ts";
import { SCOPES, type Scope } from "./scopes.ts";
import { notAHandler, repeatedKey } from "./shape.ts";

const HOST_ONLY_TYPES: readonly string[] = ["http", "prompt", "agent", "mcp_tool"];

export interface ParsedHandler {
  /** Absent when the entry is invalid, or only an agent can run it. */
  readonly handler?: Handler;
  readonly diagnostics: readonly Diagnostic[];
}

export function parseHandler(node: Node, { scope, literal }: HookFileOrigin): ParsedHandler {
  const skip = (diagnostic: Diagnostic): ParsedHandler => ({ diagnostics: [diagnostic] });
  const value = literal ? valueAt(node) : asMeant(HandlerSchema, valueAt(node));
  if (!isRecord(value)) return skip(notAHandler(value));
  const repeated = firstRepeatedProperty(node);
  if (repeated) return skip(repeatedKey(repeated.name));
  if (isHostOnly(value) && scope === "pack")
    return skip(error("host-only", "only an agent itself can run this handler of a pack's", "Its other hooks run."));
  if (isHostOnly(value))
    return skip(error("host-only", whyHostOnly(value), "Move it to the agent's own settings file."));

  const result = v.safeParse(HandlerSchema, value, { abortEarly: true });
  if (!result.success) return skip(fieldDiagnostic(result.issues[0], value));
  const handler = result.output;
  if (handler.type === "plugin") {
    const { path, name } = handler;
    if ((path === undefined) === (name === undefined)) {
      const fix = 'Give "path" for a file of your own, or "name" for a built-in.';
      return skip(error("invalid-field", 'a plugin needs either "path" or "name"', fix));
    }
    if (name !== undefined && !builtinNamed(name)) {
      return skip(error("invalid-field", `there is no built-in plugin "${name}"`, choose(name, Object.keys(BUILTINS))));
    }
  }
  return withinLimits(handler, scope);
}

export function userOnly(field: string, consequence = ""): Diagnostic {
  const message = `${field} is ignored: only the user file may set it${consequence}`;
  return warning("user-only", message, "Remove it, or move it to your own hook file.");
}

/** Whether only the agent itself can run a handler. */
export function isHostOnly(fields: Record<string, unknown>): boolean {
  return fields.shell === "powershell" || isForAgent(fields);
}

/** Whether a handler starts no program, but has the agent ask a model, a web server or an MCP server. */
export function isForAgent({ type }: Record<string, unknown>): boolean {
  return HOST_ONLY_TYPES.some((name) => name === type);
}

function whyHostOnly({ type, shell }: Record<string, unknown>): string {
  if (shell === "powershell") return "only the agent itself can run PowerShell handlers";
  return `only the agent itself can run "${type}" handlers; keep this one in the agent's settings`;
}

function fieldDiagnostic(issue: v.BaseIssue<unknown>, fields: Record<string, unknown>): Diagnostic {
  const message = describeIssue(issue);
  const field = issue.path?.[0].key;
  if (field === "type") return error("invalid-field", message, typeFix(fields));
  if (field === "command" && typeof fields.command !== "string") {
    const fix =
      "command" in fields
        ? 'Write one line of shell, or put the arguments in "args".'
        : 'Add "command", with the line of shell to run.';
    return error("invalid-field", message, fix);
  }
  const unknownGrant = issue.issues?.find(({ expected }) => expected === "never");
  if (!unknownGrant) return error("invalid-field", message, "Correct the field. Until then this hook does not run.");
  return error("unknown-field", message, choose(String(unknownGrant.input), Object.keys(GrantsSchema.entries)));
}

function typeFix(fields: Record<string, unknown>): string {
  if ("hooks" in fields) return "This is a group inside a group. Move it up, into the event's list.";
  if (typeof fields.type === "string") return choose(fields.type, ["command", "plugin"]);
  const isPlugin = !("command" in fields) && ("path" in fields || "name" in fields);
  return `Add "type": "${isPlugin ? "plugin" : "command"}".`;
}

/** Removes the powers that a handler's scope may not use, and warns of a timeout that is too long. */
function withinLimits(asWritten: Handler, scope: Scope): ParsedHandler {
  const handler = { ...asWritten };
  const diagnostics: Diagnostic[] = [];
  if ((handler.timeout ?? 0) > LONGEST_TIMEOUT_SECONDS) {
    const message = `"timeout" is in seconds, so ${handler.timeout} is clamped to ${LONGEST_TIMEOUT_SECONDS}`;
    diagnostics.push(warning("timeout-clamped", message, `Write ${LONGEST_TIMEOUT_SECONDS} or less.`));
  }
  if (!SCOPES[scope].mayApproveCalls) {
    if (handler.canApprove) diagnostics.push(userOnly('"canApprove"'));
    delete handler.canApprove;
  }
  if (handler.sandbox === "off" && !SCOPES[scope].mayLeaveSandbox) {
    diagnostics.push(userOnly('"sandbox": "off"', ", so this hook is confined"));
    delete handler.sandbox;
  }
  return { handler, diagnostics };
}
