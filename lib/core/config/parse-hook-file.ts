import * as v from "valibot";
import {
  firstRepeatedProperty,
  JsoncError,
  locator,
  type Node,
  type Property,
  parseJsonc,
  propertiesOf,
  valueAt,
} from "../../base/jsonc/parse.ts";
import { describeIssue } from "../../base/text/describe-issue.ts";
import { isKnownEvent, rulesFor } from "../event/events.ts";
import { isOurRegistration } from "../hosts/protocol/registration.ts";
import { type Diagnostic, error, warning } from "./diagnostic.ts";
import type { Hook } from "./handler.ts";
import { HANDLER_LIMIT, type HookFile, type HookFileOrigin, type Problem } from "./hook-file.ts";
import { eventsIn, type GroupNode } from "./hooks-block.ts";
import { matcherFault } from "./matcher.ts";
import { parseHandler, userOnly } from "./parse-handler.ts";
import { SettingsSchema } from "./schema.ts";
import { SCOPES } from "./scopes.ts";
import { type Settings, settingsFrom } from "./settings.ts";
import { misnestedInEvent, misnestedInFile, repeatedKey } from "./shape.ts";

export interface HookTree extends Omit<HookFile, "hooks"> {
  /** Each hook, by its handler's node. */
  readonly hooks: ReadonlyMap<Node, Hook>;
}

/** Ends the reading of a file that cannot be understood as a whole. */
type Refuse = (node: Node, diagnostic: Diagnostic) => never;

/**
 * Reads the text of a hook file. An entry that is wrong becomes a problem and is left out.
 * @throws JsoncError when the file as a whole cannot be understood.
 */
export function parseHookFile(text: string, origin: HookFileOrigin): HookFile {
  const tree = parseHookTree(text, parseJsonc(origin.path, text), origin);
  return { ...tree, hooks: [...tree.hooks.values()] };
}

/** As `parseHookFile`, for a caller that walks the file's tree too. */
export function parseHookTree(text: string, root: Node | undefined, origin: HookFileOrigin): HookTree {
  const locate = locator(text);
  const hooks = new Map<Node, Hook>();
  const problems: Problem[] = [];
  const refuse: Refuse = (node, { message, code, fix }) => {
    throw new JsoncError(origin.path, locate(node.offset), message, code, fix);
  };
  const report = (node: Node | undefined, event: string | undefined, { severity, ...diagnostic }: Diagnostic): void => {
    if (node && problems.length === HANDLER_LIMIT) refuse(node, tooMany("entries are malformed"));
    problems.push({ ...locate(node?.offset ?? 0), event, ...diagnostic, skipped: severity === "error" });
  };

  if (!root && !origin.native) {
    report(root, undefined, warning("empty", "the file is empty", 'Write { "hooks": {} }, or delete the file.'));
  }
  if (root && root.type !== "object") refuse(root, misnestedInFile('expected an object such as { "hooks": { ... } }'));

  const settings: Property[] = [];
  for (const property of propertiesOf(root)) {
    const { name, key, value } = property;
    if (name === "hooks" && value.type !== "object") {
      refuse(value, misnestedInFile('"hooks" must be an object with a key for each event'));
    }
    if (origin.native) continue;
    if (/^[A-Z]/.test(name)) report(key, name, misnestedInFile(`"${name}" belongs inside "hooks"`));
    if (!Object.hasOwn(SettingsSchema.entries, name)) continue;
    if (SCOPES[origin.scope].holdsSettings) settings.push(property);
    else report(key, undefined, userOnly(`"${name}"`));
  }

  const seen = new Set<string>();
  for (const { name: event, key, value, groups } of eventsIn(root)) {
    // JSON.parse would keep only the last, silently dropping guards. We use the hooks of each.
    if (seen.has(event)) report(key, event, { ...repeatedKey(event), severity: "warning" });
    seen.add(event);
    if (value.type !== "array") {
      const message = `"${event}" must be a list of { "matcher", "hooks" } groups`;
      report(value, event, misnestedInEvent(message, valueAt(value)));
    }
    for (const group of groups) {
      const matcher = parseGroup(group, event);
      if (typeof matcher !== "string") {
        report(matcher.node, event, matcher.diagnostic);
        continue;
      }
      for (const node of group.handlers) {
        const { handler, diagnostics } = parseHandler(node, origin);
        if (origin.native && handler?.type === "command" && isOurRegistration(handler.command)) continue;
        for (const diagnostic of diagnostics) report(node, event, diagnostic);
        if (handler) hooks.set(node, { event, matcher, handler, ...locate(node.offset) });
        if (hooks.size > HANDLER_LIMIT) refuse(node, tooMany("handlers"));
      }
    }
  }
  problems.sort((a, b) => a.line - b.line || a.column - b.column);
  return { hooks, problems, settings: parseSettings(settings, refuse) };
}

function tooMany(what: string): Diagnostic {
  return error("too-large", `more than ${HANDLER_LIMIT} ${what}`, "Remove some.");
}

/** The group's matcher, or why none of its handlers can run. */
function parseGroup(group: GroupNode, event: string): string | { node: Node; diagnostic: Diagnostic } {
  const repeated = firstRepeatedProperty(group.node, 1);
  if (repeated) return { node: repeated.key, diagnostic: repeatedKey(repeated.name) };
  if (group.list?.type !== "array") {
    const message = 'expected a group such as { "matcher": "Bash", "hooks": [ { "type": ... } ] }';
    const node = group.list ?? group.node;
    return { node, diagnostic: misnestedInEvent(message, valueAt(node)) };
  }
  if (!group.matcher) return "";
  const matcher = valueAt(group.matcher) ?? "";
  if (typeof matcher !== "string") {
    const fix = 'Join several names with |, as in "Edit|Write".';
    return { node: group.matcher, diagnostic: error("invalid-field", '"matcher" must be a string', fix) };
  }
  const isUsed = !isKnownEvent(event) || rulesFor(event).matcherField !== undefined;
  const fault = isUsed ? matcherFault(matcher) : undefined;
  const fix = 'Write names such as "Edit|Write", or a regular expression.';
  return fault ? { node: group.matcher, diagnostic: error("matcher-invalid", fault, fix) } : matcher;
}

/** A wrong setting fails the whole file: guessing could confine hooks less than the user asked. */
function parseSettings(properties: readonly Property[], refuse: Refuse): Settings {
  const invalid = (message: string): Diagnostic => error("invalid-setting", message, "Correct the setting.");
  let fields: v.InferOutput<typeof SettingsSchema> = {};
  for (const property of properties) {
    const repeated = Object.hasOwn(fields, property.name) ? property : firstRepeatedProperty(property.value);
    if (repeated) refuse(repeated.key, invalid(repeatedKey(repeated.name).message));
    const result = v.safeParse(SettingsSchema, { [property.name]: valueAt(property.value) });
    if (!result.success) refuse(property.value, invalid(describeIssue(result.issues[0])));
    fields = { ...fields, ...result.output };
  }
  return settingsFrom(fields);
}
