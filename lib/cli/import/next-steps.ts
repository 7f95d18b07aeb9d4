import { relative } from "node:path";
import { quote } from "../../base/shell/quote.ts";
import type { Environment } from "../../base/system/environment.ts";
import { type HookEntry, programOf } from "../../core/config/handler.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { loadSources } from "../../core/config/sources.ts";
import { INSTALLABLE } from "../../core/hosts/profiles.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import { assessTrust, fileInForce } from "../../core/trust/assess.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { takenFromClaude } from "../common/agent-hooks.ts";
import { endsApprovals } from "../install/entries.ts";
import { installStatusOf, isFound } from "../install/status.ts";
import type { Origin } from "./origins.ts";
import type { ImportSelection } from "./selection.ts";

/** A step that the person must take before imported hooks run. */
export interface NextStep {
  readonly cause: string;
  readonly action: string;
  /** Set if an earlier approval keeps the hooks running until then. */
  readonly canWait?: boolean;
}

const BLOCKING = ["unreadable", "stale", "unapproved", "switched-off"];

/**
 * What the person must still do. `selections` has only those that move hooks. If it is empty, the steps are for the
 * hooks already in hook files, because an earlier import may have been interrupted before it printed its steps.
 */
export function nextSteps(
  origins: readonly Origin[],
  selections: readonly ImportSelection[],
  here: Locations,
  environment: Environment,
  dryRun: boolean,
): NextStep[] {
  const concerned =
    selections.length > 0 ? selections.map(({ origin, agent }) => ({ ...origin, agent })) : origins.filter(hasHookFile);
  const repository = concerned.find(({ scope }) => SCOPES[scope].inRepository)?.locations;
  const agents = new Set(concerned.flatMap((origin) => readersOf(origin, environment)));
  return [
    ...[...agents].flatMap((agent) => registrationSteps(agent, repository ?? here, environment)),
    ...selections.flatMap(approvalSteps),
    ...(repository && ((dryRun && selections.length > 0) || !isTrusted(repository))
      ? [{ ...trustStep(repository, here), canWait: runAsApproved(repository, selections) }]
      : []),
  ];
}

function hasHookFile({ scope, locations }: Origin): boolean {
  return loadSources(locations).some((source) => source.scope === scope && source.file.hooks.length > 0);
}

/** The agents that run the hooks in a file. Some agents also read another agent's project settings. */
function readersOf({ path, agent, scope, locations }: Origin, environment: Environment): Installable[] {
  const name = SCOPES[scope].inRepository ? relative(locations.workspace, path) : "";
  return INSTALLABLE.filter(
    (other) => other === agent || (other.projectFiles.includes(name) && isFound(other, locations.home, environment)),
  );
}

function registrationSteps(agent: Installable, locations: Locations, environment: Environment): NextStep[] {
  const { registration, findings } = installStatusOf(agent, {
    locations,
    environment,
    sources: [],
    executable: process.execPath,
  });
  const steps = findings
    .filter(({ kind }) => BLOCKING.includes(kind))
    .map(({ message, fix }) => ({ cause: message, action: fix }));
  if (registration !== "none") return steps;
  return [
    ...steps,
    { cause: `${agent.title} does not call hookcage yet.`, action: `Run: hookcage install ${agent.name}` },
  ];
}

function approvalSteps({ agent, file, moves, remainder }: ImportSelection): NextStep[] {
  if (!endsApprovals(agent, file, remainder, moves)) return [];
  const cause = `The entries left in ${file.path} change places, so ${agent.title} skips them until you approve them again.`;
  return [{ cause, action: `Start ${agent.name}, and trust them when it asks.` }];
}

function isTrusted(locations: Locations): boolean {
  const sources = loadSources(locations).filter(({ scope, text }) => SCOPES[scope].inRepository && text !== null);
  return sources.every((source) => assessTrust(source, locations).state === "trusted");
}

/** Whether all of a repository's imported hooks were approved in Claude Code's settings, and so keep running. */
function runAsApproved(locations: Locations, selections: readonly ImportSelection[]): boolean {
  const sources = loadSources(locations, takenFromClaude(locations)).filter(({ scope }) => SCOPES[scope].inRepository);
  const keyOf = ({ event, handler }: Pick<HookEntry, "event" | "handler">): string => `${event} ${programOf(handler)}`;
  const approved = sources.flatMap((source) => (source.takenOver ? fileInForce(source, locations).hooks : []));
  const moved = selections.flatMap(({ origin, moves }) => (SCOPES[origin.scope].inRepository ? moves : []));
  const hooks = moved.length > 0 ? moved : sources.flatMap(({ takenOver, file }) => (takenOver ? [] : file.hooks));
  return approved.length > 0 && new Set(hooks.map(keyOf)).isSubsetOf(new Set(approved.map(keyOf)));
}

function trustStep({ workspace }: Locations, here: Locations): NextStep {
  const go = workspace === here.workspace ? "" : `cd ${quote(workspace)} && `;
  return { cause: "A repository's hooks run only once you have reviewed them.", action: `Run: ${go}hookcage trust` };
}
