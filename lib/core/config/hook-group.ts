import * as v from "valibot";
import { firstRepeatedProperty, type Node, propertiesOf, valueAt } from "../../base/jsonc/parse.ts";
import { describeIssue } from "../../base/text/describe-issue.ts";
import { isRecord } from "../event/event.ts";
import { isKnownEvent, rulesFor } from "../event/events.ts";
import { isOurRegistration } from "../hosts/protocol/registration.ts";
import { builtinNamed } from "./builtins.ts";
import { type Handler, LONGEST_TIMEOUT_SECONDS } from "./handler.ts";
import type { HookFileOrigin } from "./hook-file.ts";
import { matcherFault } from "./matcher.ts";
import { HandlerSchema } from "./schema.ts";
import type { Scope } from "./scopes.ts";
import { SCOPES } from "./scopes.ts";

export type Report = (node: Node, message: string, skipped: boolean) => void;

export const HOST_ONLY_TYPES: readonly string[] = ["http", "prompt", "agent", "mcp_tool"];

interface Entry {
  readonly node: Node;
  readonly matcher: string;
  readonly handler: Handler;
}

/** Reads one `{ matcher, hooks }` group, reporting and leaving out what is wrong in it. */
export function readGroup(group: Node, event: string, { scope, native }: HookFileOrigin, report: Report): Entry[] {
  const skip = (node: Node, message: string): Entry[] => {
    report(node, message, true);
    return [];
  };
  const repeated = firstRepeatedProperty(group, 1);
  if (repeated) return skip(repeated.key, `"${repeated.name}" appears more than once`);
  const fields = new Map(propertiesOf(group).map(({ name, value }) => [name, value]));

  const handlers = fields.get("hooks");
  if (handlers?.type !== "array") {
    return skip(handlers ?? group, 'expected a group such as { "matcher": "Bash", "hooks": [ { "type": ... } ] }');
  }
  const matcherNode = fields.get("matcher");
  const matcher: unknown = (matcherNode && valueAt(matcherNode)) ?? "";
  if (typeof matcher !== "string") return skip(matcherNode ?? group, '"matcher" must be a string');
  const matcherIsUsed = !isKnownEvent(event) || rulesFor(event).matcherField !== undefined;
  const fault = matcherIsUsed ? matcherFault(matcher) : undefined;
  if (fault) return skip(matcherNode ?? group, fault);

  return (handlers.children ?? []).flatMap((node) => {
    const handler = readHandler(node, native);
    if (typeof handler === "string") return skip(node, handler);
    if (native && handler.type === "command" && isOurRegistration(handler.command)) return [];
    return [{ node, matcher, handler: withinLimits(handler, scope, (message) => report(node, message, false)) }];
  });
}

/** The handler, or why it cannot run. */
function readHandler(node: Node, native = false): Handler | string {
  const value = valueAt(node);
  if (!isRecord(value)) return 'expected a handler such as { "type": "command", "command": "..." }';
  const repeated = firstRepeatedProperty(node);
  if (repeated) return `"${repeated.name}" appears more than once`;
  if (typeof value.type === "string" && HOST_ONLY_TYPES.includes(value.type)) {
    if (native) return `in managed mode, "${value.type}" handlers run only from Claude Code's managed settings`;
    return `only the agent itself can run "${value.type}" handlers; keep this one in the agent's settings`;
  }
  if (value.shell === "powershell") return "only the agent itself can run PowerShell handlers";

  const result = v.safeParse(HandlerSchema, value, { abortEarly: true });
  if (!result.success) return describeIssue(result.issues[0]);
  const handler = result.output;
  if (handler.type === "plugin") {
    if ((handler.path === undefined) === (handler.name === undefined)) return 'a plugin needs either "path" or "name"';
    if (handler.name !== undefined && !builtinNamed(handler.name))
      return `there is no built-in plugin "${handler.name}"`;
  }
  return handler;
}

/** Takes from a repository's handler the powers that only the user may give. */
function withinLimits(handler: Handler, scope: Scope, warn: (message: string) => void): Handler {
  if ((handler.timeout ?? 0) > LONGEST_TIMEOUT_SECONDS) {
    warn(`"timeout" is in seconds, so ${handler.timeout} is clamped to ${LONGEST_TIMEOUT_SECONDS}`);
  }
  const refusesApproval = handler.canApprove === true && !SCOPES[scope].mayApproveCalls;
  const refusesOff = handler.sandbox === "off" && !SCOPES[scope].mayLeaveSandbox;
  if (refusesApproval) warn('"canApprove" is ignored: only the user file may set it');
  if (refusesOff) warn('"sandbox": "off" is ignored: only the user file may set it, so this hook is confined');
  const limited = { ...handler };
  if (!SCOPES[scope].mayApproveCalls) delete limited.canApprove;
  if (refusesOff) delete limited.sandbox;
  return limited;
}
