import { isRecord } from "../../base/json.ts";
import {
  firstRepeatedProperty,
  JsoncError,
  locator,
  type Node,
  nodeAt,
  type Position,
  type Property,
  parseJsonc,
  propertiesOf,
  valueAt,
} from "../../base/jsonc/parse.ts";
import { closest } from "../../base/text/suggest.ts";
import { isKnownEvent, rulesFor } from "../event/events.ts";
import { isFallback } from "../hosts/fallback.ts";
import { type EventNode, eventsIn, type GroupNode } from "../hosts/hooks-block.ts";
import { isOurRegistration } from "../hosts/protocol/registration.ts";
import { isDeclaration, misplacedDeclaration, parseDeclarations } from "./declarations.ts";
import { type Diagnostic, error, warning } from "./diagnostic.ts";
import { eventDiagnostic, eventMeantBy } from "./event-names.ts";
import type { AgentHandler, HookEntry } from "./handler.ts";
import { agentTimeoutAt } from "./handler.ts";
import { HANDLER_LIMIT, type HookFile, type HookFileOrigin, type Problem } from "./hook-file.ts";
import { COMMENTED_OUT, holdFor } from "./meant-guards.ts";
import { invalidMatcher, matcherDiagnostics, ruleDiagnostic } from "./never-fires.ts";
import { isForAgent, parseHandler, userOnly } from "./parse-handler.ts";
import { isSetting, parseSettings } from "./parse-settings.ts";
import { SCOPES } from "./scopes.ts";
import { DEFAULT_SETTINGS } from "./settings.ts";
import { misnestedInEvent, misnestedInFile, repeatedKey } from "./shape.ts";

export interface HookTree extends Omit<HookFile, "hooks"> {
  /** Each hook, by its handler's node. */
  readonly hooks: ReadonlyMap<Node, HookEntry>;
}

/**
 * Reads the text of a hook file. An entry that is wrong becomes a problem and is left out.
 * @throws JsoncError when the file as a whole cannot be understood.
 */
export function parseHookFile(text: string, origin: HookFileOrigin): HookFile {
  const tree = parseHookTree(text, parseJsonc(origin.path, text), origin);
  const hooks = [...tree.hooks.values()];
  const withAgentTimeout = ({ handler, ...hook }: HookEntry): HookEntry => ({
    ...hook,
    handler: { ...handler, timeout: handler.timeout ?? agentTimeoutAt(hook.event) },
  });
  return { ...tree, hooks: origin.native ? hooks.map(withAgentTimeout) : hooks };
}

/** As `parseHookFile`, for a caller that walks the file's tree too. */
export function parseHookTree(text: string, root: Node | undefined, origin: HookFileOrigin): HookTree {
  return new Parser(text, origin).parse(root);
}

const NO_REWAKE = warning(
  "no-rewake",
  'hooks with "asyncRewake" run as async hooks: the model hears from them at a later event, and is not woken',
  'Write "async": true.',
);

class Parser {
  readonly #hooks = new Map<Node, HookEntry>();
  readonly #problems: Problem[] = [];
  readonly #agentHandlers: AgentHandler[] = [];
  readonly #locate: (offset: number) => Position;

  constructor(
    text: string,
    private readonly origin: HookFileOrigin,
  ) {
    this.#locate = locator(text);
  }

  parse(root: Node | undefined): HookTree {
    const { native, scope } = this.origin;
    if (!root && !native) {
      const empty = warning("empty", "the file is empty", 'Write { "hooks": {} }, or delete the file.');
      this.#problems.push({ line: 1, column: 1, event: undefined, ...empty, skipped: false });
    }
    if (root && root.type !== "object") {
      this.#refuse(root, misnestedInFile('expected an object such as { "hooks": { ... } }'));
    }
    for (const property of propertiesOf(root)) this.#topLevel(property);

    const seen = new Set<string>();
    for (const event of eventsIn({ path: this.origin.path, root })) {
      // JSON.parse would keep only the last, silently dropping guards. We use the hooks of each.
      if (seen.has(event.name)) this.#tell(event.key, event.name, { ...repeatedKey(event.name), severity: "warning" });
      seen.add(event.name);
      if (!this.#isAbsent(event.value)) this.#event(event);
    }
    const hasSettings = !native && SCOPES[scope].mayHaveSettings;
    return {
      declared: native ? {} : parseDeclarations(root, scope, (node, why) => this.#refuse(node, why)),
      hooks: this.#hooks,
      ...(this.#agentHandlers.length > 0 && { agentHandlers: this.#agentHandlers }),
      problems: this.#problems.sort((a, b) => a.line - b.line || a.column - b.column),
      settings: hasSettings ? parseSettings(root, (node, why) => this.#refuse(node, why)) : DEFAULT_SETTINGS,
    };
  }

  #topLevel(property: Property): void {
    const { name, key, value } = property;
    if (this.#isAbsent(value)) return;
    if (name === "hooks") {
      if (value.type === "object") return;
      this.#refuse(value, misnestedInFile('"hooks" must be an object with a key for each event'));
    }
    if (this.origin.native) return;
    if (isDeclaration(name)) {
      if (!SCOPES[this.origin.scope].declares.includes(name)) this.#tell(key, undefined, misplacedDeclaration(name));
    } else if (!isSetting(name)) this.#outsideHooks(property);
    else if (!SCOPES[this.origin.scope].mayHaveSettings) this.#tell(key, undefined, userOnly(`"${name}"`));
  }

  /** Reports events that are misplaced beside `hooks`, or inside a misspelt or nested `hooks`. */
  #outsideHooks({ name, key, value }: Property): void {
    if (COMMENTED_OUT.test(name)) return;
    if (value.type === "object" && closest(name, ["hooks"])) {
      for (const inner of propertiesOf(value)) this.#outsideHooks(inner);
      return;
    }
    const event = eventMeantBy(name);
    if (event === undefined && !/^[A-Z]/.test(name)) return;
    this.#skip(key, event ?? name, misnestedInFile(`"${name}" belongs inside "hooks"`), holdFor(event, value));
  }

  #event(event: EventNode): void {
    const { name, key, value, groups } = event;
    const unknown = eventDiagnostic(name);
    if (unknown?.severity === "error") {
      const meant = COMMENTED_OUT.test(name) ? undefined : eventMeantBy(name);
      this.#tell(key, meant ?? name, unknown, { holds: holdFor(meant, value) });
    }
    if (value.type !== "array") {
      const message = `"${name}" must be a list of { "matcher", "hooks" } groups`;
      this.#skip(value, name, misnestedInEvent(message, valueAt(value)), holdFor(name, value));
    }
    if (name === "hooks") this.#outsideHooks(event);
    for (const group of groups) this.#group(group, name);
  }

  #group(group: GroupNode, event: string): void {
    if (group.list && this.#isAbsent(group.list) && !firstRepeatedProperty(group.node, 1)) return;
    const matcher = parseGroup(group, event);
    if (typeof matcher !== "string") {
      this.#skip(matcher.node, event, matcher.diagnostic, holdFor(event, group.node));
      return;
    }
    const before = this.#hooks.size;
    for (const node of group.handlers) this.#handler(node, event, matcher);
    if (!group.matcher || this.#hooks.size === before) return;
    for (const diagnostic of matcherDiagnostics(event, matcher)) this.#tell(group.matcher, event, diagnostic);
  }

  #handler(node: Node, event: string, matcher: string): void {
    const fields = this.origin.takenOver && valueAt(node);
    if (isRecord(fields) && isForAgent(fields)) {
      if (this.#agentHandlers.length === HANDLER_LIMIT) this.#refuse(node, tooMany("handlers"));
      this.#agentHandlers.push({ event, matcher, fields });
      return;
    }
    const { handler, diagnostics } = parseHandler(node, this.origin);
    if (!handler) {
      for (const diagnostic of diagnostics) this.#skip(node, event, diagnostic, holdFor(event, node, matcher));
      return;
    }
    if (
      this.origin.native &&
      handler.type === "command" &&
      (isOurRegistration(handler.command) || isFallback(handler.command, event, this.origin.path))
    )
      return;
    if (this.#hooks.size === HANDLER_LIMIT) this.#refuse(node, tooMany("handlers"));
    const rewakes = isRecord(fields) && fields.asyncRewake === true;
    if (rewakes && !this.#problems.some(({ code }) => code === NO_REWAKE.code)) this.#tell(node, event, NO_REWAKE);
    this.#hooks.set(node, {
      event,
      matcher,
      handler: rewakes ? { ...handler, async: true } : handler,
      ...this.#locate(node.offset),
    });
    for (const diagnostic of diagnostics) this.#tell(node, event, diagnostic);
    const deadRule = handler.if === undefined ? undefined : ruleDiagnostic(handler.if, event, matcher);
    if (deadRule) this.#tell(nodeAt(node, ["if"]) ?? node, event, deadRule);
  }

  #isAbsent(value: Node): boolean {
    return value.type === "null" && !this.origin.literal;
  }

  /** Reports an entry that is left out. */
  #skip(node: Node, event: string, diagnostic: Diagnostic, holds: Problem["holds"]): void {
    this.#tell(node, event, diagnostic, { skipped: true, holds });
  }

  #tell(node: Node, event: string | undefined, diagnostic: Diagnostic, effect: Partial<Problem> = {}): void {
    if (this.#problems.length === HANDLER_LIMIT) this.#refuse(node, tooMany("entries are malformed"));
    this.#problems.push({ ...this.#locate(node.offset), event, ...diagnostic, skipped: false, ...effect });
  }

  #refuse(node: Node, { message, code, fix }: Diagnostic): never {
    throw new JsoncError(this.origin.path, this.#locate(node.offset), message, code, fix);
  }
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
  const diagnostic = isUsed ? invalidMatcher(event, matcher) : undefined;
  return diagnostic ? { node: group.matcher, diagnostic } : matcher;
}
