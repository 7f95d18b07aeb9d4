import { snippet } from "../../core/config/diagnostic.ts";
import { timeoutOf } from "../../core/config/handler.ts";
import { PROFILES } from "../../core/hosts/profiles.ts";
import { runOf } from "./destination.ts";
import type { ImportSelection, Move } from "./selection.ts";
import type { Translated } from "./translate.ts";

const AGENT_NAMES = new RegExp(String.raw`\b(${PROFILES.map(({ name }) => name).join("|")})\b`, "gi");
const ROOT =
  /(\$\{?\w+_PROJECT_DIR(:-[^}]*)?\}?|\$\(git rev-parse --show-toplevel[^)]*\)|\$\{?PWD\}?|(?<![\w./])\.)\//g;
const SCRIPT_NAME = /[\w.-]+(?=\.(sh|py|[cm]?[jt]s|rb)\b)/g;

/**
 * Whether two agents' hooks look like versions of one: the same command but for the agent's name and the way to the
 * project's root, or scripts of the same names. A wrong guess costs nothing, as each agent keeps the hook that it had.
 */
function areNearTwins(one: Translated, other: Translated): boolean {
  if (one.event !== other.event) return false;
  const [text, otherText] = [one, other].map(({ handler: { command, args = [] } }) =>
    [command, ...args].join(" ").replace(/["']/g, "").replace(ROOT, "").replace(AGENT_NAMES, "agent"),
  );
  const scriptsIn = (line = ""): string => [...new Set(line.match(SCRIPT_NAME))].join();
  return text === otherText || (scriptsIn(text) !== "" && scriptsIn(text) === scriptsIn(otherText));
}

/**
 * Where a hook has a near twin that an earlier selection moves from another agent, each runs only under its own.
 * The earlier one also keeps the agents that had neither. Exact twins are left to become one hook.
 */
export function separateNearTwins(selections: readonly ImportSelection[]): ImportSelection[] {
  const hosts = new Map<Move, string[]>();
  for (const [index, { agent, moves, destination }] of selections.entries()) {
    const earlier = selections
      .slice(0, index)
      .filter((selection) => selection.agent !== agent && selection.destination === destination)
      .flatMap((selection) => selection.moves);
    const isExact = (one: Move, others: readonly Move[]): boolean =>
      others.some((other) => runOf(one) === runOf(other));
    const candidates = earlier.filter((other) => !isExact(other, moves) && !other.handler.hosts);
    for (const move of moves.filter((each) => !isExact(each, earlier) && !each.handler.hosts)) {
      for (const twin of candidates.filter((other) => areNearTwins(move, other))) {
        hosts.set(move, [agent.name]);
        const before = hosts.get(twin) ?? [];
        if (before.every((name) => name.startsWith("!"))) hosts.set(twin, [...new Set([...before, `!${agent.name}`])]);
      }
    }
  }
  // An exact twin in a third agent becomes one hook with its like, and must not undo that one's limit.
  const limits = new Map(
    [...hosts].filter(([, names]) => names[0]?.startsWith("!")).map(([move, names]) => [runOf(move), names]),
  );
  for (const { agent, moves } of selections) {
    for (const move of moves) {
      const names = hosts.get(move) ?? limits.get(runOf(move));
      if (names && !names.includes(`!${agent.name}`)) hosts.set(move, names);
    }
  }
  return selections.map((selection) => ({
    ...selection,
    moves: selection.moves.map((move) => forHosts(move, hosts.get(move))),
  }));
}

function forHosts(move: Move, hosts: readonly string[] | undefined): Move {
  if (!hosts) return move;
  const caution = `Another agent has its own version of this hook, so it gets "hosts": ${snippet(hosts)}.`;
  return { ...move, handler: { ...move.handler, hosts }, cautions: [...move.cautions, caution] };
}

/** Gives exact twins the longest of their timeouts now, or a fallback that is written first would go stale. */
export function withSharedTimeouts(selections: readonly ImportSelection[]): ImportSelection[] {
  const longest = new Map<string, number>();
  for (const { moves, destination } of selections) {
    for (const move of moves) {
      const key = destination + runOf(move);
      longest.set(key, Math.max(longest.get(key) ?? 0, timeoutOf(move.handler)));
    }
  }
  return selections.map((selection) => {
    const moves = selection.moves.map((move) => {
      const timeout = longest.get(selection.destination + runOf(move));
      return timeout === timeoutOf(move.handler) ? move : { ...move, handler: { ...move.handler, timeout } };
    });
    return { ...selection, moves };
  });
}
