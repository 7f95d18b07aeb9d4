import { HookcageError } from "../../base/errors.ts";
import { firstRepeatedProperty, type Node, nodeAt, propertiesOf, valueAt } from "../../base/jsonc/parse.ts";
import { readSettingsFile, type SettingsFile } from "../../base/jsonc/settings-file.ts";
import { capitalised } from "../../base/text/capitalised.ts";
import { type CommandHandler, type HookEntry, LONGEST_TIMEOUT_SECONDS, labelOf } from "../../core/config/handler.ts";
import { parseHookTree } from "../../core/config/parse-hook-file.ts";
import { profile as claudeProfile } from "../../core/hosts/claude/profile.ts";
import { hiddenHooks } from "../../core/hosts/hidden-hooks.ts";
import { blockIn, eventsIn } from "../../core/hosts/hooks-block.ts";
import { IMPORTABLE } from "../../core/hosts/profiles.ts";
import { secondsIn } from "../../core/hosts/protocol/format.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import { anyWorkspaceFor, readHookCode, type ScriptCache } from "../../core/scripts/hook-code.ts";
import type { Difference } from "../check/differences.ts";
import { differencesOf } from "../check/differences.ts";
import { formatAt, guessFormat } from "../check/formats.ts";
import { malformedEvents } from "../install/entries.ts";
import { withoutHandlers } from "../install/register.ts";
import { obstacleAt, obstacleIn, obstacleTo } from "./obstacles.ts";
import { destinationOf, type Origin } from "./origins.ts";
import type { Proposal, ProposalOptions } from "./propose.ts";
import { envBlocks, proposeGrants } from "./propose.ts";
import { type Translated, translate } from "./translate.ts";

const HOST_ONLY = "only the agent itself can run this kind of handler";

export interface Move extends Translated, Proposal {
  /** The handler in the agent's file. */
  readonly node: Node;
}

export interface Stay {
  readonly line: number;
  readonly reason: string;
}

/** What becomes of each hook in one of an agent's files. */
export interface ImportSelection {
  readonly origin: Origin;
  readonly agent: Installable;
  readonly file: SettingsFile;
  readonly destination: string;
  readonly moves: readonly Move[];
  readonly stays: readonly Stay[];
  /** The text of the agent's file without the hooks that move. */
  readonly remainder: string;
}

/**
 * Decides which hooks to move, and changes nothing. Gives `undefined` for a file without hooks.
 * @throws HookcageError when the file cannot be read, or cannot be imported at all.
 */
export async function selectMoves(
  origin: Origin,
  { grants }: { readonly grants: "none" | "read" | "tried" },
): Promise<ImportSelection | undefined> {
  const file = readSettingsFile(origin.path);
  const { path, text, root } = file;
  const { hooks, problems } = parseHookTree(text, root, { path, scope: origin.scope, native: true });
  if (!root || eventsIn(file).length === 0) return undefined;
  const destination = obstacleAt(path) ? "" : destinationOf(origin);
  const agent = origin.agent ?? guessAgent(file);
  requireUnambiguous(path, root);

  const settings = agent.formats[0]?.settings ?? [];
  const stays: Stay[] = problems
    .filter(({ skipped, event = "" }) => skipped && !settings.includes(event))
    // The parser's "host-only" message is about managed mode, so replace it.
    .map(({ line, code, message }) => ({ line, reason: code === "host-only" ? HOST_ONLY : message }));
  if (blockIn(path).length === 0 && nodeAt(root, ["hooks"]))
    throw new HookcageError(
      `${agent.title} ignores what is inside "hooks" there. Move the events up, to the top of the file`,
    );
  const [malformed] = malformedEvents(agent, file);
  if (malformed)
    throw new HookcageError(
      `${agent.title} ignores the whole file, because ${malformed} is malformed. Run: hookcage check`,
    );
  const hidden = hiddenHooks(agent, path).flatMap((each) => (each.path === path ? each.event : []));
  const moves: Move[] = [];
  const scripts: ScriptCache = new Map();
  const options = { origin, agent, block: envBlocks(origin, agent), tries: grants === "tried" };
  for (const [node, hook] of hooks) {
    const outcome =
      obstacleAt(path) ??
      obstacleTo(hook, node, { root, hidden }, agent) ??
      (await moveFor(hook, node, options, scripts));
    if (typeof outcome === "string") stays.push({ line: hook.line, reason: `${labelOf(hook.handler)}: ${outcome}` });
    else moves.push(grants !== "none" ? outcome : { ...outcome, grants: {}, reasons: [] });
  }
  const remainder = withoutHandlers(text, moves, { keepBlock: true });
  return { origin, agent, file, destination, moves, stays: stays.sort((a, b) => a.line - b.line), remainder };
}

/** The move for a hook, or the reason why the hook must stay. */
async function moveFor(
  hook: HookEntry,
  node: Node,
  options: ProposalOptions & { readonly agent: Installable },
  scripts: ScriptCache,
): Promise<Move | string> {
  const { origin, agent } = options;
  const { scope } = origin;
  const locations = anyWorkspaceFor(scope, origin.locations);
  if (hook.handler.type !== "command") return `${agent.title} does not run plugin handlers; move it yourself`;
  // The parser drops `name` and `description`, so copy them from the file.
  const labels = propertiesOf(node).filter(({ name }) => name === "name" || name === "description");
  const handler: CommandHandler = {
    ...hook.handler,
    ...Object.fromEntries(labels.map(({ name, value }) => [name, valueAt(value)])),
  };
  const translated = translate({ ...hook, handler }, agent);
  const code = readHookCode(translated.handler, scope, locations, scripts);
  const obstacle = obstacleIn(code, agent);
  if (obstacle) return obstacle;
  const compared = { ...translated, code, scope, agent };
  const lossBeforeTrial = lossAmong(differencesOf(compared));
  if (lossBeforeTrial) return lossBeforeTrial;

  const proposal = await proposeGrants(translated, code, options);
  const differences = differencesOf({ ...compared, seen: proposal.seen });
  const cautions = [...proposal.cautions, ...differences.map(({ message, fix }) => `${capitalised(message)}. ${fix}`)];
  const { timeout = 0 } = handler;
  if (timeout > LONGEST_TIMEOUT_SECONDS && secondsIn(agent.formats[0], timeout) === timeout) {
    cautions.push(
      `Its timeout of ${timeout} is in seconds, and becomes ${LONGEST_TIMEOUT_SECONDS}, the longest there is.`,
    );
  }
  return lossAmong(differences) ?? { ...translated, ...proposal, node, cautions };
}

function lossAmong(differences: readonly Difference[]): string | undefined {
  const loss = differences.find(({ effect }) => effect === "loses");
  return loss && `${loss.message}. ${loss.fix}`;
}

function guessAgent({ path, text, root }: SettingsFile): Installable {
  const format = formatAt(path)?.format ?? guessFormat(text, { path, root });
  if (format.flat) {
    throw new HookcageError(
      `${path} is in the format of ${format.title}, which cannot be imported. Copy its commands by hand`,
    );
  }
  return IMPORTABLE.find(({ formats }) => formats.includes(format)) ?? claudeProfile;
}

/** Rejects repeated keys. An agent reads only the last copy, so removing that copy would activate an earlier one. */
function requireUnambiguous(path: string, root: Node): void {
  const blocks = propertiesOf(root).filter(({ name }) => name === "hooks");
  const repeated = blocks[1] ?? firstRepeatedProperty(blocks[0]?.value ?? root, 1);
  if (repeated) throw new HookcageError(`${path}: "${repeated.name}" appears more than once. Merge them into one`);
}
