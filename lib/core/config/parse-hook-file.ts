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
import type { Hook } from "./handler.ts";
import { HANDLER_LIMIT, type HookFile, type HookFileOrigin, NO_HOOKS, type Problem } from "./hook-file.ts";
import { type Report, readGroup } from "./hook-group.ts";
import { SettingsSchema } from "./schema.ts";
import { SCOPES } from "./scopes.ts";
import { type Settings, settingsFrom } from "./settings.ts";

/**
 * Reads the text of a hook file. An entry that is wrong becomes a problem and is left out.
 * @throws JsoncError when the file as a whole cannot be understood.
 */
export function parseHookFile(text: string, origin: HookFileOrigin): HookFile {
  const locate = locator(text);
  const refuse = (node: Node, reason: string): never => {
    throw new JsoncError(origin.path, locate(node.offset), reason);
  };
  const hooks: Hook[] = [];
  const problems: Problem[] = [];
  const reporter =
    (event?: string): Report =>
    (node, message, skipped) => {
      if (problems.length === HANDLER_LIMIT) refuse(node, `more than ${HANDLER_LIMIT} entries are malformed`);
      problems.push({ ...locate(node.offset), event, message, skipped });
    };

  const root = parseJsonc(origin.path, text);
  if (!root) {
    const empty = { line: 1, column: 1, event: undefined, message: "the file is empty", skipped: false };
    return origin.native ? NO_HOOKS : { ...NO_HOOKS, problems: [empty] };
  }
  if (root.type !== "object") refuse(root, 'expected an object such as { "hooks": { ... } }');

  const settings: Property[] = [];
  const events = new Set<string>();
  for (const property of propertiesOf(root)) {
    const { name, key, value } = property;
    if (name !== "hooks") {
      if (origin.native) continue;
      if (!Object.hasOwn(SettingsSchema.entries, name)) {
        if (/^[A-Z]/.test(name)) reporter(name)(key, `"${name}" belongs inside "hooks"`, true);
      } else if (SCOPES[origin.scope].holdsSettings) settings.push(property);
      else reporter()(key, `"${name}" is ignored: only the user file may set it`, false);
      continue;
    }
    if (value.type !== "object") refuse(value, '"hooks" must be an object with a key for each event');
    for (const { name: event, key, value: groups } of propertiesOf(value)) {
      const report = reporter(event);
      // JSON.parse would keep only the last, silently dropping guards.
      if (events.has(event)) report(key, `"${event}" appears more than once; the hooks of each are used`, false);
      events.add(event);
      if (groups.type !== "array") report(groups, `"${event}" must be a list of { "matcher", "hooks" } groups`, true);
      for (const group of groups.type === "array" ? (groups.children ?? []) : []) {
        for (const { node, matcher, handler } of readGroup(group, event, origin, report)) {
          if (hooks.length === HANDLER_LIMIT) refuse(node, `more than ${HANDLER_LIMIT} handlers`);
          hooks.push({ event, matcher, handler, ...locate(node.offset) });
        }
      }
    }
  }
  return { hooks, problems, settings: readSettings(settings, refuse) };
}

/** A wrong setting fails the whole file: guessing could confine hooks less than the user asked. */
function readSettings(properties: readonly Property[], refuse: (node: Node, reason: string) => never): Settings {
  let fields: v.InferOutput<typeof SettingsSchema> = {};
  for (const property of properties) {
    const repeated = Object.hasOwn(fields, property.name) ? property : firstRepeatedProperty(property.value);
    if (repeated) refuse(repeated.key, `"${repeated.name}" appears more than once`);
    const result = v.safeParse(SettingsSchema, { [property.name]: valueAt(property.value) });
    if (!result.success) refuse(property.value, describeIssue(result.issues[0]));
    fields = { ...fields, ...result.output };
  }
  return settingsFrom(fields);
}
