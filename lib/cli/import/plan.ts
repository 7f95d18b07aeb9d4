import { HookcageError } from "../../base/errors.ts";
import { removeNodes } from "../../base/jsonc/edit.ts";
import { firstRepeatedProperty, type Node, propertiesOf, valueAt } from "../../base/jsonc/parse.ts";
import { readSettingsFile, type SettingsFile } from "../../base/jsonc/settings-file.ts";
import {
  type CommandHandler,
  type Grants,
  grantsOf,
  type Hook,
  LONGEST_TIMEOUT_SECONDS,
  labelOf,
} from "../../core/config/handler.ts";
import { eventsIn } from "../../core/config/hooks-block.ts";
import { parseHookFile } from "../../core/config/parse-hook-file.ts";
import { TARGETS, type Target } from "../../core/hosts/targets.ts";
import { dialectAt, dialectNamed, dialectOf } from "../check/dialects.ts";
import { anyWorkspaceFor, readHookCode, type ScriptCache } from "../check/hook-code.ts";
import { describeNeed, mergeGrants, needsOf } from "../check/needs.ts";
import { type EventOutline, type GroupOutline, outlineOf } from "../check/outline.ts";
import { cautionsFor } from "./cautions.ts";
import { obstacleIn, obstacleTo } from "./obstacles.ts";
import { destinationOf, IMPORTABLE, type Origin } from "./origins.ts";
import { type Translated, translate } from "./translate.ts";

export interface Move extends Translated {
  /** The handler in the agent's file. */
  readonly node: Node;
  readonly grants: Grants;
  /** What it was seen to do that the grants are for. */
  readonly reasons: readonly string[];
  readonly cautions: readonly string[];
}

export interface Stay {
  readonly line: number;
  readonly reason: string;
}

/** What becomes of each hook in one of an agent's files. */
export interface Plan {
  readonly origin: Origin;
  readonly target: Target;
  readonly file: SettingsFile;
  readonly destination: string;
  readonly moves: readonly Move[];
  readonly stays: readonly Stay[];
  /** The text of the agent's file without the hooks that move. */
  readonly remainder: string;
}

/**
 * Decides what to move, and changes nothing. `undefined` for a file without hooks.
 * @throws HookcageError when the file cannot be read, or cannot be imported at all.
 */
export function planImport(origin: Origin, { proposeGrants }: { readonly proposeGrants: boolean }): Plan | undefined {
  const file = readSettingsFile(origin.path);
  const { path, text, root } = file;
  const parsed = parseHookFile(text, { path, scope: origin.scope, native: true });
  if (!root || eventsIn(root).length === 0) return undefined;
  const destination = destinationOf(origin);
  const target = origin.target ?? guessTarget(file);
  requireUnambiguous(path, root);

  const { events, problems } = outlineOf(text, root, parsed);
  const settings = dialectNamed(target.name)?.settings ?? [];
  const stays: Stay[] = problems
    .filter(({ skipped, event = "" }) => skipped && !settings.includes(event))
    .map(({ line, message, hostOnlyType }) => ({
      line,
      reason: hostOnlyType ? `only the agent itself can run "${hostOnlyType}" handlers` : message,
    }));
  const moves: Move[] = [];
  const scripts: ScriptCache = new Map();
  for (const { node, hook } of events.flatMap(({ groups }) => groups.flatMap(({ handlers }) => handlers))) {
    if (!hook) continue;
    const outcome = obstacleTo(hook, node, root, target) ?? planMove(hook, node, origin, target, scripts);
    if (typeof outcome === "string") stays.push({ line: hook.line, reason: `${labelOf(hook.handler)}: ${outcome}` });
    else moves.push(proposeGrants ? outcome : { ...outcome, grants: {}, reasons: [] });
  }
  const remainder = removeNodes(text, emptiedBy(new Set(moves.map(({ node }) => node)), events));
  return { origin, target, file, destination, moves, stays: stays.sort((a, b) => a.line - b.line), remainder };
}

/** The moved handlers, or in their place each group and event that holds nothing else. */
function emptiedBy(moved: ReadonlySet<Node>, events: readonly EventOutline[]): Node[] {
  const emptied = ({ handlers }: GroupOutline): boolean =>
    handlers.length > 0 && handlers.every(({ node }) => moved.has(node));
  return events.flatMap(({ value, groups }) => {
    if (groups.length > 0 && groups.every(emptied)) return value;
    return groups.flatMap((group) =>
      emptied(group) ? group.node : group.handlers.map(({ node }) => node).filter((node) => moved.has(node)),
    );
  });
}

/** The move, or why there should be none. */
function planMove(hook: Hook, node: Node, origin: Origin, target: Target, scripts: ScriptCache): Move | string {
  const { scope } = origin;
  const locations = anyWorkspaceFor(scope, origin.locations);
  if (hook.handler.type !== "command") return `${target.title} does not run plugin handlers; move it yourself`;
  // The parser's handler lacks the fields that only describe it, which are worth keeping.
  const labels = propertiesOf(node).filter(({ name }) => name === "name" || name === "description");
  const handler: CommandHandler = {
    ...hook.handler,
    ...Object.fromEntries(labels.map(({ name, value }) => [name, valueAt(value)])),
  };
  const translated = translate({ ...hook, handler }, target);
  const code = readHookCode(translated.handler, scope, locations, scripts);
  const obstacle = obstacleIn(code, target);
  if (obstacle) return obstacle;

  const needs = needsOf(translated.handler, code, {}, locations);
  const granted = needs.filter(({ grants }) => grants);
  const cautions = [
    ...needs.flatMap((need) =>
      need.advice ? `The sandbox will refuse this: ${describeNeed(need, locations)}. ${need.advice}` : [],
    ),
    ...cautionsFor(translated.handler, code, scope, target),
  ];
  if (
    translated.handler.timeout === LONGEST_TIMEOUT_SECONDS &&
    target !== TARGETS.gemini &&
    handler.timeout !== LONGEST_TIMEOUT_SECONDS
  ) {
    cautions.push(
      `Its timeout of ${handler.timeout} is in seconds, and becomes ${LONGEST_TIMEOUT_SECONDS}, the longest there is.`,
    );
  }
  return {
    ...translated,
    node,
    grants: granted.length > 0 ? mergeGrants([grantsOf(handler), ...granted.map(({ grants = {} }) => grants)]) : {},
    reasons: granted.map((need) => describeNeed(need, locations)),
    cautions,
  };
}

function guessTarget({ path, text, root }: SettingsFile): Target {
  const dialect = dialectAt(path)?.dialect ?? dialectOf(text, root);
  if (dialect.flat) {
    throw new HookcageError(
      `${path} is in the format of ${dialect.title}, which cannot be imported. Copy its commands by hand`,
    );
  }
  return IMPORTABLE.find(({ name }) => name === dialect.name) ?? TARGETS.claude;
}

/** An agent reads only the last of a repeated key, so removing that one would bring the others to life. */
function requireUnambiguous(path: string, root: Node): void {
  const blocks = propertiesOf(root).filter(({ name }) => name === "hooks");
  const repeated = blocks[1] ?? firstRepeatedProperty(blocks[0]?.value ?? root, 1);
  if (repeated) throw new HookcageError(`${path}: "${repeated.name}" appears more than once. Merge them into one`);
}
